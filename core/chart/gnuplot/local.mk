libcore_a_SOURCES += \
	core/chart/gnuplot/quote.c core/chart/gnuplot/quote.h \
	core/chart/gnuplot/render.c core/chart/gnuplot/render.h \
	core/chart/gnuplot/script.c core/chart/gnuplot/script.h
