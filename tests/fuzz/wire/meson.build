executable('fuzz_piece', 'piece.cpp', dependencies: mirror, link_args: fuzzer_link_args)
