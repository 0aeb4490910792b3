executable('fuzz_fields', 'fields.cpp', dependencies: filter, link_args: fuzzer_link_args)
