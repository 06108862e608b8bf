PYTHON ?= python3
BIN := .venv/bin
BUILD_INPUTS := pyproject.toml setup.py CMakeLists.txt package.xml \
	$(wildcard msg/* srv/* action/* config/* launch/*.py scripts/* compat/*/*/*)
# test/conftest.py chooses the number of workers and the order of the files.
PYTEST := test/isolated $(BIN)/python -m pytest -n auto --dist loadfile --no-loadscope-reorder

# .venv has ROS as wheels, which must not mix with a sourced install.
unexport AMENT_PREFIX_PATH CMAKE_PREFIX_PATH PYTHONPATH ROS_DISTRO _ROS_WHEELS_BOOTSTRAP_COMPLETE

# The simulator draws through OSMesa, and OpenCV links the other two.
LIBRARIES := libosmesa6 libgl1 libglib2.0-0
HAS_LIBRARIES := from ctypes.util import find_library as has; \
	raise SystemExit(not ((has("OSMesa") or has("EGL")) and has("GL") and has("glib-2.0")))

.PHONY: libraries setup try demo test test-quick lint

libraries:
	@$(PYTHON) -c '$(HAS_LIBRARIES)' || { \
		echo "Installing $(LIBRARIES), to draw without a display."; \
		sudo=$$(test "$$(id -u)" = 0 || echo sudo); \
		$$sudo apt-get update -qq && $$sudo apt-get install -y -qq $(LIBRARIES); \
	} || { echo "Install OSMesa, libGL and GLib with your package manager, and try again."; false; }

setup: libraries .venv/installed
	$(BIN)/ref-memory download

try: setup
	$(BIN)/ref-memory try $(or $(ARGS),docs/images/table-1.jpg docs/images/table-2.jpg)

# No network namespace here: a browser must reach the console. The demo keeps to localhost itself.
demo: setup
	$(BIN)/ref-memory demo $(ARGS)

test: libraries .venv/test-models
	$(PYTEST) $(ARGS)

test-quick: libraries .venv/test-models
	$(PYTEST) -m "quick or not slow" $(ARGS)

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

# The tests have no network. These two sources say which models there are to fetch.
.venv/test-models: .venv/dev ref_memory_ros/models/revisions.py ref_memory_ros/cli/offline.py
	$(BIN)/ref-memory download --detector detr --speech --benchmarks
	touch $@

# `pip install -e` would hide the generated messages. The .pth file has its effect: .venv runs the
# checkout's Python, and finds the messages in the install.
# The tests also need torch, which is larger than all the rest.
.venv/installed: EXTRA := demo
.venv/dev: EXTRA := dev
.venv/installed .venv/dev: $(BUILD_INPUTS)
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	rm -rf build .venv/lib/*/site-packages/checkout.pth
	$(BIN)/pip install ".[$(EXTRA)]"
	rm -rf build *.egg-info
	site=$$($(BIN)/python -c 'import site; print(site.getsitepackages()[0])'); \
	echo "import sys; sys.path.insert(sys.path.index('$$site'), '$(CURDIR)')" \
		> "$$site/checkout.pth"
	touch .venv/installed $@
