libsign_headers = include_directories('include')

subdir('assisted')

# Only OpenSSL's low-level calls hash without allocating, and take keys and nonces derived from a seed.
libsign_arguments = ['-DOPENSSL_SUPPRESS_DEPRECATED', '-fno-semantic-interposition']

# Optimised in every build: otherwise these loops are thirty times slower, and a key takes minutes.
libsign_inner_loops = static_library(
  'inner-loops',
  'curve/prepared_key.cpp',
  'hashbased/one_time_key.cpp',
  'lanes/avx.cpp',
  'lanes/engine.cpp',
  'lanes/many.cpp',
  'lanes/sha_ni.cpp',
  'numbers/fixed_base.cpp',
  cpp_args: libsign_arguments,
  include_directories: [project_root, libsign_headers],
  dependencies: [libcrypto, sodium],
  override_options: ['optimization=2'],
  pic: true,
)

libsign_library = build_target(
  'ratchetlog-sign',
  assisted_sources,
  'base/dsa.cpp',
  'base/dsa_group.cpp',
  'base/ecdsa.cpp',
  'base/ed25519.cpp',
  'base/mldsa.cpp',
  'base/nonces.cpp',
  'base/rsa.cpp',
  'cardano/kes.cpp',
  'compose/bmtree.cpp',
  'compose/epochs.cpp',
  'compose/hash_tree.cpp',
  'compose/isum.cpp',
  'compose/krawczyk.cpp',
  'compose/mmm.cpp',
  'compose/product.cpp',
  'compose/seed_tree.cpp',
  'compose/staged.cpp',
  'compose/sum.cpp',
  'compose/trivial.cpp',
  'core/keys.cpp',
  'core/scheme.cpp',
  'core/secret.cpp',
  'core/sha256.cpp',
  'core/signer.cpp',
  'core/state.cpp',
  'core/traces.cpp',
  'factoring/gq.cpp',
  'factoring/ir.cpp',
  'factoring/parameters.cpp',
  'factoring/pebbles.cpp',
  'factoring/squaring.cpp',
  'files/c_interface.cpp',
  'files/document_key.cpp',
  'files/file_io.cpp',
  'files/key_format.cpp',
  'files/locked_key_file.cpp',
  'files/passphrase.cpp',
  'files/secret_file.cpp',
  'files/text.cpp',
  'hashbased/fmtseq.cpp',
  'hashbased/fmtseq_signer.cpp',
  'hashbased/fractal_tree.cpp',
  'numbers/modulus.cpp',
  'numbers/number.cpp',
  'numbers/primes.cpp',
  'registry/arguments.cpp',
  'registry/plugin.cpp',
  'registry/plugin_trial.cpp',
  'registry/registry.cpp',
  'registry/rows.cpp',
  cpp_args: libsign_arguments,
  link_whole: libsign_inner_loops,
  include_directories: [project_root, libsign_headers],
  dependencies: [libcrypto, sodium, threads, dependency('dl')],
  target_type: static ? 'static_library' : 'shared_library',
  # The soname's number never changes, whatever the release's: see docs/compatibility.md.
  version: '1.0.0',
  install: true,
  install_tag: 'libsign',
)

libsign = declare_dependency(include_directories: libsign_headers, link_with: libsign_library)

if static
  subdir_done()
endif

# `meson install --tags libsign,devel` installs the library by itself.
install_subdir('include/ratchetlog', install_dir: get_option('includedir'), install_tag: 'devel')
import('pkgconfig').generate(
  name: 'ratchetlog-sign',
  description: 'Forward-secure signatures',
  libraries: ['-L${libdir}', '-lratchetlog-sign'],
)

example_plugin = shared_module(
  'ed448',
  'examples/ed448_plugin.cpp',
  name_prefix: '',
  include_directories: libsign_headers,
  dependencies: libcrypto,
)

executable('sign_and_verify', 'examples/sign_and_verify.cpp', dependencies: libsign)

signbench_parts = declare_dependency(
  include_directories: project_root,
  dependencies: [libsign, fmt, libcrypto, sodium],
  link_with: static_library(
    'signbench',
    'bench/advice.cpp',
    'bench/assisted.cpp',
    'bench/cost_model.cpp',
    'bench/factoring.cpp',
    'bench/hash_based.cpp',
    'bench/map.cpp',
    'bench/measure.cpp',
    'bench/papers.cpp',
    'bench/report.cpp',
    'bench/targets.cpp',
    'bench/timing.cpp',
    cpp_args: libsign_arguments,
    include_directories: project_root,
    dependencies: [libsign, fmt, libcrypto, sodium],
  ),
)

# Optimising the command line parser would double its build time for nothing.
executable('signbench', 'bench/main.cpp', dependencies: signbench_parts, override_options: ['optimization=0'], install: true)
