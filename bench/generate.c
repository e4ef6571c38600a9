/* Writes the benchmark's tables: generate FOLDER SCALE SEED
 *
 * Rows come from integer arithmetic alone, so a scale and a seed give the same bytes everywhere.
 * Fields are tab-separated, an empty field is null, and maps and bags are in Pig's notation. */
#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))
#define PICK(array) ((array)[below(LENGTH(array))])

enum { FLUSH_AT = 1 << 20, LONGEST_ROW = 1 << 13, DAYS = 2400, DAY_SECONDS = 86400 };

/* Each kind of text has its own vocabulary. */
typedef enum { NAME = 1, PHRASE, CITY, WORD, HOST, PATH, LABEL, MEMBER, ANSWER, CLIENT } Domain;

typedef struct {
    int year, month, day;
} Date;

static double scale;
static uint64_t seed, state, user_count, order_count;
static Date calendar[DAYS]; /* from 2018-01-01 */
static char buffer[FLUSH_AT + LONGEST_ROW], *cursor = buffer, path[4096];
static FILE *file;

static _Noreturn void fail(const char *what)
{
    perror(what);
    exit(1);
}

static uint64_t scaled(uint64_t count) { return (uint64_t)((double)count * scale) + 10; }

/* ---- Random numbers ---- */

static uint64_t mix(uint64_t x)
{
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

static uint64_t next(void) { return mix(state += 0x9e3779b97f4a7c15); }
static uint64_t hash(Domain domain, uint64_t id) { return mix(mix(seed + domain) + id); }
static uint64_t below(uint64_t n) { return (next() >> 32) * n >> 32; }
static bool chance(unsigned percent) { return below(100) < percent; }
static unsigned bit_width(uint64_t n) { return 64 - (unsigned)__builtin_clzll(n); }

/* A rank in 1..n, with probability proportional to 1/rank: draw an octave, then reject. */
static uint64_t zipf(uint64_t n)
{
    for (;;) {
        uint64_t low = (uint64_t)1 << below(bit_width(n)), bits = next();
        uint64_t rank = low + (bits & (low - 1));
        if (rank <= n && (bits >> 32) * rank >> 32 < low)
            return rank;
    }
}

/* Multiplying by a large prime scatters the popular users over the sort order. */
static uint64_t user_of_rank(uint64_t rank) { return rank * 2147483647 % user_count; }
static uint64_t popular_user(void) { return user_of_rank(zipf(user_count)); }

/* ---- Text ---- */

static void put(char c) { *cursor++ = c; }
static void tab(void) { put('\t'); }

static void text(const char *s)
{
    while (*s)
        put(*s++);
}

static void padded(uint64_t value, unsigned width)
{
    for (unsigned i = width; i--; value /= 10)
        cursor[i] = (char)('0' + value % 10);
    cursor += width;
}

static void number(uint64_t value)
{
    unsigned width = 1;
    for (uint64_t rest = value; rest >= 10; rest /= 10)
        width++;
    padded(value, width);
}

static void money(uint64_t cents) { number(cents / 100), put('.'), padded(cents % 100, 2); }

static void date(uint64_t day)
{
    Date d = calendar[day];
    padded(d.year, 4), put('-'), padded(d.month, 2), put('-'), padded(d.day, 2);
}

static void time_of_day(uint64_t second)
{
    padded(second / 3600, 2), put(':'), padded(second / 60 % 60, 2), put(':');
    padded(second % 60, 2);
}

/* The same id always spells the same `shortest` to `longest` lower-case letters. */
static void letters(Domain domain, uint64_t id, unsigned shortest, unsigned longest)
{
    uint64_t bits = hash(domain, id);
    for (unsigned n = shortest + (uint32_t)bits % (longest - shortest + 1); n; n--) {
        bits = bits * 6364136223846793005 + 1442695040888963407;
        put((char)('a' + ((bits >> 32) * 26 >> 32)));
    }
}

/* As in real language, frequent words are short. */
static void word(uint64_t rank)
{
    unsigned shortest = 2 + bit_width(rank) / 4;
    letters(WORD, rank, shortest, shortest + 1 + bit_width(rank) / 4);
}

/* Names are unique and sort as their ids do: the first six letters spell the id in base 26. */
static void user_name(uint64_t id)
{
    uint64_t code = id * (308915776 / user_count);
    for (unsigned i = 6; i--; code /= 26)
        cursor[i] = (char)('a' + code % 26);
    cursor += 6;
    letters(NAME, id, 4, 20);
}

static void url(uint64_t rank)
{
    text("http://www."), letters(HOST, rank, 5, 14), text(".example");
}

/* About ten of the keys a to p. */
static void map(void)
{
    uint64_t bits = next();
    put('[');
    for (char key = 'a'; key <= 'p'; key++, bits >>= 3) {
        if (key != 'p' && (bits & 7) < 3)
            continue;
        put(key), put('#'), letters(LABEL, below(100000), 6, 14), put(key == 'p' ? ']' : ',');
    }
}

static void flush(void)
{
    size_t size = (size_t)(cursor - buffer);
    if (fwrite(buffer, 1, size, file) != size)
        fail(path);
    cursor = buffer;
}

static void end_row(void)
{
    put('\n');
    if (cursor - buffer >= FLUSH_AT)
        flush();
}

/* ---- Tables ---- */

/* After the visitor: kind, dwell, phrase, address, second, revenue, attrs, links */
static void rest_of_view(void)
{
    tab(), number(1 + below(2));
    tab(), number(zipf(300));
    tab();
    if (!chance(20))
        letters(PHRASE, zipf(scaled(1000000)), 6, 14);
    tab(), number(hash(CLIENT, zipf(scaled(500000))) >> 32);
    tab(), number(below(DAY_SECONDS));
    tab();
    if (!chance(5))
        money(zipf(10000000));
    tab(), map();
    tab();
    if (!chance(20)) {
        put('{');
        for (uint64_t n = 5 + below(5); n; n--)
            put('('), map(), text(n > 1 ? ")," : ")}");
    }
    end_row();
}

static void views(void)
{
    for (uint64_t n = scaled(520000); n; n--) {
        if (!chance(7))
            user_name(popular_user());
        rest_of_view();
    }
}

/* Like views, but in order of visitor, which is never null. */
static void sorted_views(void)
{
    uint32_t *visits = calloc(user_count, sizeof *visits);
    if (!visits)
        fail("calloc");
    for (uint64_t n = scaled(520000); n; n--)
        visits[popular_user()]++;
    for (uint64_t id = 0; id < user_count; id++)
        while (visits[id]--)
            user_name(id), rest_of_view();
    free(visits);
}

/* name, id, phone, city, region, segment, age, balance */
static void user(uint64_t id)
{
    static const char *const segments[] = {"consumer", "education", "government", "retail",
                                           "trade"};
    user_name(id);
    tab(), number(id);
    tab();
    if (!chance(20))
        padded(below(1000), 3), put('-'), padded(below(10000000), 7);
    tab();
    if (!chance(20))
        letters(CITY, zipf(20000), 5, 14);
    tab(), letters(CITY, zipf(60), 2, 2);
    tab(), text(PICK(segments));
    tab(), number(18 + below(70));
    tab(), money(below(1000000));
    end_row();
}

/* In order of name. One visitor in ten never registered. */
static void users(void)
{
    for (uint64_t id = 0; id < user_count; id++)
        if (hash(MEMBER, id) % 10)
            user(id);
}

/* Up to 500 frequent visitors. */
static void vips(void)
{
    for (uint64_t rank = 10; rank <= 5000 && rank <= user_count; rank += 10)
        user(user_of_rank(rank));
}

/* respondent, answers q1 to q20 (text and numbers alternate), minutes, score */
static void surveys(void)
{
    for (uint64_t n = scaled(1000000); n; n--) {
        uint64_t sheet = below(scaled(500000));
        user_name(hash(ANSWER, sheet) % user_count);
        for (uint64_t question = 1; question <= 20; question++) {
            uint64_t answer = hash(ANSWER, sheet << 8 | question) % (question * question + 4);
            tab();
            if (question % 2)
                letters(ANSWER, answer, 3, 12);
            else
                number(answer);
        }
        tab(), number(1 + below(90));
        tab(), money(below(10000));
        end_row();
    }
}

static uint64_t order_day(uint64_t order) { return hash(CLIENT, order) % (DAYS - 121); }

/* order_id, user_id, placed, priority, total */
static void orders(void)
{
    static const char *const priorities[] = {"urgent", "high", "normal", "low", "unset"};
    for (uint64_t order = 1; order <= order_count; order++) {
        uint64_t buyer = below(user_count);
        number(order);
        tab(), number(buyer - (buyer % 3 == 2)); /* a third of the users never order */
        tab(), date(order_day(order));
        tab(), text(PICK(priorities));
        tab(), money(1000 + below(50000000));
        end_row();
    }
}

/* order_id, product, supplier, quantity, price, discount, tax, returned, status, shipped, carrier
 */
static void sales(void)
{
    static const char *const carriers[] = {"air", "bike", "post", "rail", "sea", "truck", "van"};
    for (uint64_t order = 1; order <= order_count; order++) {
        for (uint64_t n = 1 + below(7); n; n--) {
            uint64_t quantity = 1 + below(50), day = order_day(order) + 1 + below(120);
            bool received = day + below(30) < DAYS / 2;
            number(order);
            tab(), number(below(scaled(2000000)));
            tab(), number(below(scaled(20000)));
            tab(), number(quantity);
            tab(), money(quantity * (100 + below(100000)));
            tab(), money(below(11));
            tab(), money(below(9));
            tab(), put((char)(!received ? 'U' : chance(50) ? 'Y' : 'N'));
            tab(), put(day < DAYS / 2 ? 'C' : 'O');
            tab(), date(day);
            tab(), text(PICK(carriers));
            end_row();
        }
    }
}

/* searcher, moment, terms, position, clicked (the last two are null without a click) */
static void searches(void)
{
    uint64_t rows = scaled(7000000), queries = scaled(3000000);
    for (uint64_t row = 0; row < rows; row++) {
        uint64_t second = row * 90 * DAY_SECONDS / rows, query = zipf(queries);
        user_name(chance(30) ? popular_user() : below(user_count));
        tab(), date(second / DAY_SECONDS), put(' '), time_of_day(second % DAY_SECONDS);
        tab();
        for (uint64_t n = 1 + hash(PHRASE, query) % 3; n; n--) {
            uint64_t bits = hash(PHRASE, query << 2 | n);
            word(1 + (bits >> 47 >> bits % 8));
            if (n > 1)
                put(' ');
        }
        tab();
        if (chance(45))
            number(zipf(50)), tab(), url(zipf(scaled(200000)));
        else
            tab();
        end_row();
    }
}

/* Apache's combined log format. One line in a thousand is cut short. */
static void requests(void)
{
    static const char *const months[] = {"Jan", "Feb", "Mar", "Apr", "May", "Jun"};
    static const char *const methods[] = {"GET", "GET", "GET", "GET", "GET", "POST", "HEAD"};
    static const char *const suffixes[] = {".html", ".html", ".png", ".js", ".css", "/"};
    static const unsigned errors[] = {301, 302, 304, 304, 403, 404, 404, 500, 503};
    static const char *const agents[] = {
        "Mozilla/5.0 (X11; Linux x86_64; rv:109.0) Gecko/20100101 Firefox/115.0",
        "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 Chrome/120.0 Safari/537.36",
        "Mozilla/5.0 (iPhone; CPU iPhone OS 17_1 like Mac OS X) AppleWebKit/605.1.15 Mobile/15E148",
        "Mozilla/5.0 (compatible; examplebot/2.1; +http://www.example.com/bot.html)", "curl/8.4.0"};
    uint64_t rows = scaled(2800000);
    for (uint64_t row = 0; row < rows; row++) {
        uint64_t second = row * 120 * DAY_SECONDS / rows;
        uint64_t client = hash(CLIENT, zipf(scaled(500000))), page = zipf(scaled(200000));
        Date d = calendar[second / DAY_SECONDS];
        for (int i = 0; i < 4; i++)
            number(client >> 8 * i & 255), put(i < 3 ? '.' : ' ');
        text("- - ["), padded(d.day, 2), put('/'), text(months[d.month - 1]), put('/');
        padded(d.year, 4), put(':'), time_of_day(second % DAY_SECONDS), text(" +0000] \"");
        text(PICK(methods)), text(" /"), letters(PATH, page % 40, 3, 9), put('/');
        letters(PATH, page, 5, 18), text(suffixes[page % LENGTH(suffixes)]);
        if (below(1000)) {
            unsigned status = chance(80) ? 200 : PICK(errors);
            text(" HTTP/1.1\" "), number(status), put(' ');
            if (status == 304)
                put('-');
            else
                number(200 + zipf(500000));
            text(" \"");
            if (chance(30))
                put('-');
            else
                url(zipf(scaled(50000)));
            text("\" \""), text(PICK(agents)), put('"');
        }
        end_row();
    }
}

/* Lines of words with one space between them. */
static void prose(void)
{
    uint64_t vocabulary = scaled(500000);
    for (uint64_t lines = scaled(6200000); lines; lines--) {
        word(zipf(vocabulary));
        for (uint64_t n = 4 + below(16); n; n--)
            put(' '), word(zipf(vocabulary));
        end_row();
    }
}

static void fill_calendar(void)
{
    static const int lengths[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    Date d = {2018, 1, 1};
    for (int i = 0; i < DAYS; i++) {
        calendar[i] = d;
        if (++d.day > lengths[d.month - 1] + (d.month == 2 && d.year % 4 == 0))
            d.day = 1, d.month++;
        if (d.month > 12)
            d.month = 1, d.year++;
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*write)(void);
    } tables[] = {
        {"views.tsv", views}, {"sorted_views.tsv", sorted_views}, {"users.tsv", users},
        {"vips.tsv", vips},   {"surveys.tsv", surveys},           {"orders.tsv", orders},
        {"sales.tsv", sales}, {"searches.tsv", searches},         {"requests.log", requests},
        {"prose.txt", prose},
    };
    if (argc != 4 || !((scale = atof(argv[2])) > 0 && scale <= 100)) {
        fputs("usage: generate FOLDER SCALE SEED (0 < SCALE <= 100)\n", stderr);
        return 2;
    }
    seed = mix(strtoull(argv[3], NULL, 10));
    user_count = scaled(1000000);
    order_count = scaled(2100000);
    fill_calendar();
    if (mkdir(argv[1], 0777) && errno != EEXIST)
        fail(argv[1]);
    for (size_t i = 0; i < LENGTH(tables); i++) {
        snprintf(path, sizeof path, "%s/%s", argv[1], tables[i].name);
        if (!(file = fopen(path, "wb")))
            fail(path);
        state = mix(seed ^ mix(i + 1));
        tables[i].write();
        flush();
        if (fclose(file))
            fail(path);
    }
    return 0;
}
