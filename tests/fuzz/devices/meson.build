executable('fuzz_device_wire', 'wire.cpp', dependencies: schema, link_args: fuzzer_link_args)
executable('fuzz_device_text', 'text.cpp', dependencies: schema, link_args: fuzzer_link_args)
