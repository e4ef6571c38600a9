/* The options of the CSV formats. */
#include "formats/csv.h"

#include "formats/delimited.h"
#include "formats/options.h"
#include "formats/pig_storage.h"

static bool read_delimiter(const FormatSetup *setup, const char *text, CsvOptions *options)
{
    char *delimiter = &options->dialect.delimiter;
    return delimiter_parse(text, delimiter, setup->error) &&
           ((*delimiter != '"' && *delimiter != '\n' && *delimiter != '\r') ||
            error_set(setup->error, "the delimiter of CSV cannot be a quote or a line break"));
}

static bool prepare_csv(FormatSetup *setup)
{
    const char *delimiter = option_at(setup, 0, ""), *overwrite = NULL;
    size_t flags_at = delimiter[0] != '-' || !delimiter[1];
    delimiter = flags_at ? delimiter : "";
    CsvOptions *options = setup->data = NEW(setup->arena, CsvOptions);
    *options = (CsvOptions){.dialect.is_multiline = true,
                            .finds_delimiter = !*delimiter,
                            .by_name = true,
                            .has_header = true};
    const Flag flags[] = {{"-encoding", FLAG_WITH_VALUE, &options->encoding},
                          {"-overwrite", FLAG_WITH_TRUTH, &overwrite},
                          {0}};
    bool ok = options_count(setup, 0, flags_at + 1, "Csv([delimiter] [, options])") &&
              read_delimiter(setup, *delimiter ? delimiter : ",", options) &&
              option_flags(setup, flags_at, "Csv", flags);
    setup->overwrite = overwrite;
    return ok;
}

static bool prepare_csv_load(FormatSetup *setup)
{
    if (!prepare_csv(setup))
        return false;
    if (!setup->schema)
        return csv_guess_schema(setup);
    for (size_t i = 0; i < setup->schema->field_count; i++)
        if (!setup->schema->fields[i].name)
            return error_set(setup->error, "Csv() finds fields by name, and $%zu has none", i);
    return true;
}

static bool prepare_csv_store(FormatSetup *setup)
{
    if (setup->schema->kind == KIND_TUPLE)
        return prepare_csv(setup);
    error_set(setup->error, "Csv() writes the names of the fields, and these rows have no schema");
    return error_hint(setup->error, "Name them with AS, or store USING CSVExcelStorage().");
}

static bool prepare_excel(FormatSetup *setup)
{
    static const char *const line_words[] = {"DEFAULT", "NO_MULTILINE", "YES_MULTILINE", NULL};
    static const char *const end_words[] = {"DEFAULT", "NOCHANGE", "UNIX", "WINDOWS", NULL};
    static const char *const header_words[] = {"DEFAULT",
                                               "READ_INPUT_HEADER",
                                               "SKIP_INPUT_HEADER",
                                               "SKIP_OUTPUT_HEADER",
                                               "WRITE_OUTPUT_HEADER",
                                               NULL};
    CsvOptions *options = setup->data = NEW(setup->arena, CsvOptions);
    size_t lines, ends, header;
    if (!options_count(setup, 0, 4, "CSVExcelStorage(delimiter, multiline, eol, header)") ||
        !read_delimiter(setup, option_at(setup, 0, ","), options) ||
        !option_word(setup, 1, line_words, &lines) || !option_word(setup, 2, end_words, &ends) ||
        !option_word(setup, 3, header_words, &header))
        return false;
    options->dialect.quotes_anywhere = true;
    options->dialect.is_multiline = strcmp(line_words[lines], "YES_MULTILINE") == 0;
    options->ends_with_crlf = strcmp(end_words[ends], "WINDOWS") == 0;
    options->has_header = strcmp(header_words[header],
                                 setup->target ? "WRITE_OUTPUT_HEADER" : "SKIP_INPUT_HEADER") == 0;
    delimited_prepare(setup);
    return true;
}

static bool prepare_loader(FormatSetup *setup)
{
    setup->data = CLONE(setup->arena,
                        (&(CsvOptions){{',', .quotes_anywhere = true}, .drops_empty_last = true}));
    delimited_prepare(setup);
    return options_count(setup, 0, 0, "CSVLoader()");
}

#define CSV_LOADER(prepare)                                                                        \
    &(const Loader) { prepare, csv_open, csv_claim, csv_next, csv_column, csv_rows }
#define CSV_STORER(prepare)                                                                        \
    &(const Storer) { prepare, csv_encode, .header = csv_write_header, .is_text = true }

const Format csv = {"Csv", CSV_LOADER(prepare_csv_load), CSV_STORER(prepare_csv_store)};
const Format csv_excel_storage = {"CSVExcelStorage", CSV_LOADER(prepare_excel),
                                  CSV_STORER(prepare_excel)};
const Format csv_loader = {"CSVLoader", CSV_LOADER(prepare_loader), NULL};
