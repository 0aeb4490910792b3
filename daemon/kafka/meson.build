# Only the header is needed here: the library is loaded when a configuration asks for it.
rdkafka = dependency('rdkafka', version: '>=1.9', required: get_option('kafka'))

kafka_needs = [pipeline, metrics, rules]
kafka_sources = files('absent.cpp')
if rdkafka.found()
  kafka_needs += [rdkafka.partial_dependency(compile_args: true, includes: true), dependency('dl')]
  kafka_sources = files(
    'client/client.cpp',
    'client/consumer.cpp',
    'client/library.cpp',
    'client/settings.cpp',
    'duty.cpp',
    'input/topic_input.cpp',
    'output/parcel_reader.cpp',
    'output/producer.cpp',
    'output/shipper.cpp',
    'output/shipping_thread.cpp',
    'wire/parcel.cpp',
    'wire/piece.cpp',
    'mirror/assembler.cpp',
    'mirror/branch.cpp',
    'mirror/command.cpp',
    'mirror/key_folder.cpp',
    'mirror/metrics.cpp',
    'mirror/mirror.cpp',
    'mirror/mirror_intake.cpp',
    'mirror/mirror_writing.cpp',
    'mirror/shelf.cpp',
    'mirror/store_check.cpp',
    'mirror/watched_log.cpp',
  )
  # So that the other choice keeps compiling.
  static_library('kafka_absent', 'absent.cpp', dependencies: pipeline, override_options: ['optimization=0'])
endif

kafka = declare_dependency(
  dependencies: kafka_needs,
  link_with: static_library('kafka', kafka_sources, dependencies: kafka_needs),
)
