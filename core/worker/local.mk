libworker_a_SOURCES += \
	core/worker/case_reply.c \
	core/worker/serve.h \
	core/worker/serve_audit.c \
	core/worker/serve_compile.c \
	core/worker/serve_host.c \
	core/worker/serve_measure.c \
	core/worker/serve_perturb.c \
	core/worker/serve_profilers.c \
	core/worker/session.c core/worker/session.h

include core/worker/problem/local.mk
include core/worker/compile/local.mk
include core/worker/engines/local.mk
include core/worker/check/local.mk
include core/worker/timing/local.mk
include core/worker/profile/local.mk
