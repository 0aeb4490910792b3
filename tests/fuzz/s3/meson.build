executable('fuzz_s3_answers', 'answers.cpp', dependencies: s3, link_args: fuzzer_link_args)
