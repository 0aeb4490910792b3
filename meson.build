project(
  'ratchetlog',
  'cpp',
  version: '1.1.0',
  license: 'Apache-2.0',
  meson_version: '>=1.0',
  default_options: [
    'cpp_std=c++20',
    'buildtype=release',
    'optimization=2',
    'warning_level=2',
    'b_pie=true',
    # Parsing the standard library once per dozen files makes a clean build three times faster.
    'unity=on',
    'unity_size=12',
  ],
)

cpp = meson.get_compiler('cpp')
add_project_arguments(
  '-Wconversion',
  # Designated initialisers leave members at their defaults on purpose.
  '-Wno-missing-field-initializers',
  language: 'cpp',
)
# Lazy binding spills the vector registers, and any key bytes in them, onto the stack.
add_project_link_arguments('-Wl,-z,now', language: 'cpp')
add_project_link_arguments('-Wl,-z,relro', '-Wl,-z,noexecstack', language: 'cpp')
if get_option('optimization') != '0' and get_option('b_sanitize') == 'none'
  hardening = ['-fstack-protector-strong', '-fstack-clash-protection', '-fcf-protection']
  add_project_arguments(cpp.get_supported_arguments(hardening), language: 'cpp')
  # g++ would clear and copy each record with `rep stos` and `rep movs`, which are slow to start.
  add_project_arguments(cpp.get_supported_arguments('-mstringop-strategy=libcall'), language: 'cpp')
  # Some compilers fortify by themselves, and further. Some C libraries warn of it in unoptimised files.
  if cpp.get_define('_FORTIFY_SOURCE', args: '-O2') == ''
    add_project_arguments('-D_FORTIFY_SOURCE=2', '-Wno-cpp', language: 'cpp')
  endif
endif
# Outside the system's own folders, the installed programs would not find libsign.
if get_option('prefix') != '/usr' and not get_option('static_verifier')
  add_project_link_arguments('-Wl,-rpath,$ORIGIN' / '..' / get_option('libdir'), language: 'cpp')
endif
if get_option('fuzzers')
  add_project_arguments('-fsanitize=fuzzer-no-link', language: 'cpp')
endif

project_root = include_directories('.')
# A header, so that a new version rebuilds only the files that print it.
configure_file(output: 'version.hpp', configuration: {'RATCHETLOG_VERSION': '"@0@"'.format(meson.project_version())})

# Debian has no static fmt or cctz. The first works from its headers alone, and Abseil contains the second.
static = get_option('static_verifier')
fmt = dependency('fmt')
if static
  add_project_arguments('-DRATCHETLOG_STATIC', '-DFMT_HEADER_ONLY', language: 'cpp')
  fmt = fmt.partial_dependency(compile_args: true, includes: true)
endif
json = dependency('nlohmann_json')
libcrypto = dependency('libcrypto', version: '>=3.0', static: static)
sodium = dependency('libsodium', static: static)
sqlite = dependency('sqlite3', version: '>=3.38', static: static)
threads = dependency('threads')
cpp.has_header('CLI/CLI.hpp', required: true)

# Reading a command line takes no time, and optimising CLI11 takes the compiler a minute.
command_line_options = ['optimization=0']

subdir('libsign')
subdir('schema')
subdir('daemon/net')  # The viewer's server needs it too.
subdir('verifier')
if static
  subdir_done()
endif
subdir('daemon')
subdir('packaging')
subdir('tests')
