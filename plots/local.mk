stylesdir = $(pkgdatadir)/plots/styles
dist_styles_DATA = \
	plots/styles/grey.gp \
	plots/styles/paper-wide.gp \
	plots/styles/paper.gp \
	plots/styles/slides.gp
