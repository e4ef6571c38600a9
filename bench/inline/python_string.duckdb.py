from duckdb_tables import store


def first_word(terms: str) -> str:
    return terms.partition(" ")[0].title()


store("SELECT first_word(terms) FROM searches()", first_word)
