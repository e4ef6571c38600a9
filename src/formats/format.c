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
                                        &sequence_file_loader};

const Format *format_find(const char *name, Error *error)
{
    const char *dot = strrchr(name, '.');
    Suggestion suggestion = {
        .typed = dot && str_starts_with(str_of(name), "org.apache.pig.") ? dot + 1 : name};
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
