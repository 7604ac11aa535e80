libcommon_a_SOURCES += \
	core/spec/bind_statements.c \
	core/spec/bind_variant.c \
	core/spec/bind_workload.c \
	core/spec/binding.h \
	core/spec/buffer_syntax.c \
	core/spec/call_syntax.c \
	core/spec/kernelbench.c \
	core/spec/npy.c core/spec/npy.h \
	core/spec/reader.c core/spec/reader.h \
	core/spec/scope.c core/spec/scope.h \
	core/spec/statement_words.c \
	core/spec/variant_language.c \
	core/spec/variant_section.c \
	core/spec/workload_section.c \
	core/spec/workload_spec.c core/spec/workload_spec.h
