# All that needs librdkafka. Only its header is needed here: it is loaded when a configuration asks for it.
rdkafka = dependency('rdkafka', version: '>=1.9', required: get_option('kafka'))

kafka_needs = [follow, mirror]
kafka_sources = files('../service/kafka_absent.cpp')
if rdkafka.found()
  # So that the other choice keeps compiling.
  static_library('kafka_absent', kafka_sources, dependencies: kafka_needs, override_options: ['optimization=0'])
  kafka_needs += [rdkafka.partial_dependency(compile_args: true, includes: true), dependency('dl')]
  kafka_sources = files(
    'client.cpp',
    'config_check.cpp',
    'consumer.cpp',
    'library.cpp',
    'settings.cpp',
    '../input/kafka/topic_input.cpp',
    '../mirror/kafka/command.cpp',
    '../output/kafka/producer.cpp',
    '../output/kafka/topic_destination.cpp',
  )
endif

kafka = declare_dependency(
  dependencies: kafka_needs,
  link_with: static_library('kafka', kafka_sources, dependencies: kafka_needs),
)
