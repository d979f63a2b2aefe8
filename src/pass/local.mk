libcore_la_SOURCES += src/pass/bind.c src/pass/bind.h src/pass/facts.c
