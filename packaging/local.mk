EXTRA_DIST += \
	bootstrap \
	environment.yml \
	packaging/add-small-libraries \
	packaging/build-wheel \
	packaging/debian-packages.txt \
	packaging/install-packages \
	packaging/perflab.bash \
	packaging/perflab.pc.in \
	packaging/wheel/NOTICE \
	packaging/wheel/hook.py \
	packaging/wheel/requirements.txt \
	pyproject.toml

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = packaging/perflab.pc
completionsdir = $(datadir)/bash-completion/completions
completions_DATA = packaging/completions/perflab
CLEANFILES += $(pkgconfig_DATA) $(completions_DATA)

# Its paths start from the file's own folder, so that the tree can be moved.
FROM_PKGCONFIGDIR = realpath -m -s --relative-to='$(pkgconfigdir)'
packaging/perflab.pc: packaging/perflab.pc.in Makefile
	@$(MKDIR_P) $(@D)
	$(AM_V_GEN)sed -e 's|[@]version@|$(VERSION)|' \
	    -e "s|[@]includedir@|$$($(FROM_PKGCONFIGDIR) '$(includedir)')|" \
	    -e "s|[@]plugindir@|$$($(FROM_PKGCONFIGDIR) '$(plugindir)')|" $< >$@

packaging/completions/perflab: packaging/perflab.bash
	@$(MKDIR_P) $(@D)
	$(AM_V_GEN)cat $< >$@

# The main job, from the installed tree alone.
installcheck-local:
	out=$$(mktemp -d) && trap 'rm -rf "$$out"' EXIT && cd "$$out" && \
	PERFLAB_CACHE=off '$(DESTDIR)$(bindir)/perflab' run '$(DESTDIR)$(configsdir)/roofline.ini' --quick
