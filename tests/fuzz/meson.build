fuzzer_link_args = ['-fsanitize=fuzzer']

subdir('libsign')
subdir('syslog')
subdir('input')
subdir('evidence')
subdir('devices')
subdir('attest')
subdir('s3')
subdir('wire')
subdir('filter')
subdir('forward')
