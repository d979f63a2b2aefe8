if ENABLE_EXEC
libcore_la_SOURCES += \
	src/exec/resource/format.h \
	src/exec/resource/job.h \
	src/exec/resource/resource.h \
	src/exec/resource/sample.h
endif
