foreach name : ['attestations', 'time_stamp']
  executable(
    'fuzz_' + name,
    name + '.cpp',
    cpp_args: '-DRATCHETLOG_FUZZ_ROOT="@0@"'.format(meson.current_source_dir() / 'root.pem'),
    dependencies: schema,
    link_args: fuzzer_link_args,
  )
endforeach
