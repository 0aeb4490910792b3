executable('fuzz_forward_answers', 'answers.cpp', dependencies: forward, link_args: fuzzer_link_args)
executable('fuzz_forward_event', 'event.cpp', dependencies: [forward, json], link_args: fuzzer_link_args)
