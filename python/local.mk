adapterdir = $(pkgdatadir)
nobase_dist_adapter_DATA = \
	python/start_worker.py \
	python/perflab_adapter/__init__.py \
	python/perflab_adapter/arrays.py \
	python/perflab_adapter/dlpack.py \
	python/perflab_adapter/failures.py \
	python/perflab_adapter/fork_server.py \
	python/perflab_adapter/host.py \
	python/perflab_adapter/kernelbench.py \
	python/perflab_adapter/models.py \
	python/perflab_adapter/patches.py \
	python/perflab_adapter/results.py \
	python/perflab_adapter/statements.py \
	python/perflab_adapter/switches.py \
	python/perflab_adapter/threads.py \
	python/perflab_adapter/triton_ahead.py \
	python/perflab_adapter/user_files.py

# `import perflab`, which only the wheel installs.
EXTRA_DIST += \
	python/perflab/__init__.py \
	python/perflab/__main__.py \
	python/perflab/_inline.py \
	python/perflab/_installation.py \
	python/perflab/_magic.py \
	python/perflab/_process.py \
	python/perflab/_progress.py \
	python/perflab/_results.py \
	python/perflab/py.typed
