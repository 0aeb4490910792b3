foreach name : ['document_files', 'secret_key', 'signature', 'spec']
  executable(
    'fuzz_' + name,
    name + '.cpp',
    include_directories: project_root,
    dependencies: libsign,
    link_args: fuzzer_link_args,
  )
endforeach
