executable('fuzz_framer', 'framer.cpp', dependencies: parse, link_args: fuzzer_link_args)
executable('fuzz_line_parser', 'line_parser.cpp', dependencies: parse, link_args: fuzzer_link_args)
executable('fuzz_parser', 'parser.cpp', dependencies: [parse, json], link_args: fuzzer_link_args)
executable('fuzz_text_lines', 'text_lines.cpp', dependencies: input, link_args: fuzzer_link_args)
