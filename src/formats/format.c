#include "formats/format.h"

static const Format *const formats[] = {&pig_storage,
                                        &text_loader,
                                        &pig_dump,
                                        &csv,
                                        &csv_excel_storage,
                                        &csv_loader,
                                        &multi_storage,
                                        &xml_loader,
                                        &regex_loader,
                                        &common_log_loader,
                                        &combined_log_loader,
                                        &fixed_width_loader,
                                        &fixed_width_storer,
                                        &json_loader,
                                        &json_storage,
                                        &elephant_bird_json,
                                        &bin_storage,
                                        &piggybank_avro_storage,
                                        &avro_storage,
                                        &parquet_loader,
                                        &parquet_storer,
                                        &sequence_file_loader};

static const char *without_package(const char *name)
{
    static const char *const packages[] = {"org.apache.pig.", "org.apache.parquet.pig.",
                                           "parquet.pig."};
    for (size_t i = 0; i < LENGTH(packages); i++)
        if (str_starts_with(str_of(name), packages[i]))
            return strrchr(name, '.') + 1;
    return name;
}

const Format *format_find(const char *name, Error *error)
{
    Suggestion suggestion = {.typed = without_package(name)};
    for (size_t i = 0; i < LENGTH(formats); i++) {
        if (strcmp(formats[i]->name, name) == 0 || strcmp(formats[i]->name, suggestion.typed) == 0)
            return formats[i];
        suggestion_offer(&suggestion, formats[i]->name);
    }
    error_set(error, "there is no loader or storer named %s", name);
    error->lacks_function = true;
    error_suggest(error, &suggestion);
    return NULL;
}
