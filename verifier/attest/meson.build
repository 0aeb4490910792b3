attest_sources = files('attested.cpp', 'attesters.cpp', 'panel.cpp', 'survey.cpp')
