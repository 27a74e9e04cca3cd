# The fault, load and limit tests at full size. `make test` runs the same files, scaled down.

STRESS_SETUPS ?= bundle-runc bundle-crun docker-runc podman-crun

.PHONY: test-stress
test-stress: $(PROGRAMS)
	STRESS=full IDSHIM_BUILD=$(BUILD) bats/run $(addprefix --setup ,$(STRESS_SETUPS)) \
		bats/bundle/faults.bats bats/bundle/load.bats bats/bundle/limits.bats bats/engine/load.bats
