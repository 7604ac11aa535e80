# Every page is installed, where the README's links to them still work.
MANUAL_PAGES = $(patsubst $(srcdir)/%,%, \
	$(wildcard $(srcdir)/README.md $(srcdir)/docs/*.md $(srcdir)/docs/*/*.md))
nobase_dist_doc_DATA = LICENSE NEWS $(MANUAL_PAGES)

nodist_man1_MANS = docs/perflab.1
EXTRA_DIST += docs/man-page.sh docs/perflab.1.in
CLEANFILES += docs/perflab.1
docs/perflab.1: docs/perflab.1.in docs/man-page.sh perflab$(EXEEXT)
	@$(MKDIR_P) $(@D)
	$(AM_V_GEN)$(SHELL) $(srcdir)/docs/man-page.sh ./perflab$(EXEEXT) $< >$@.tmp && mv $@.tmp $@
