foreach name : ['block', 'checkpoint', 'key_file', 'seal']
  executable('fuzz_' + name, name + '.cpp', dependencies: schema, link_args: fuzzer_link_args)
endforeach
executable('fuzz_store', 'store.cpp', dependencies: rig, link_args: fuzzer_link_args)
executable('fuzz_segment', 'segment.cpp', dependencies: rig, link_args: fuzzer_link_args)
executable('fuzz_index', 'index.cpp', dependencies: rig, link_args: fuzzer_link_args)
executable('fuzz_proof', 'proof.cpp', dependencies: rig, link_args: fuzzer_link_args)
executable('fuzz_bundle', 'bundle.cpp', dependencies: rig, link_args: fuzzer_link_args)
executable('fuzz_arrivals', 'arrivals.cpp', dependencies: rig, link_args: fuzzer_link_args)
executable('fuzz_order_list', 'order_list.cpp', dependencies: retention, link_args: fuzzer_link_args)
