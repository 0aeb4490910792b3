executable('fuzz_journal', 'journal.cpp', dependencies: mirror, link_args: fuzzer_link_args)
executable('fuzz_piece', 'piece.cpp', dependencies: mirror, link_args: fuzzer_link_args)
executable('fuzz_shipment', 'shipment.cpp', dependencies: listening_mirror, link_args: fuzzer_link_args)
