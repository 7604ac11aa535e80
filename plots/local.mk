stylesdir = $(pkgdatadir)/plots/styles
dist_styles_DATA = \
	plots/styles/grey.gp \
	plots/styles/paper-wide.gp \
	plots/styles/paper.gp \
	plots/styles/slides.gp

EXTRA_DIST += plots/draw-gallery $(wildcard $(srcdir)/plots/gallery $(srcdir)/plots/results)

.PHONY: gallery
gallery: all
	$(srcdir)/plots/draw-gallery ./perflab$(EXEEXT) $(srcdir)/plots
