.PHONY: test test-matrix test-upgrade test-tools test-hosts test-cross

# The release whose containers, configuration and log every later build must take over.
RELEASE := 7701b32
RELEASE_TREE = $(BUILD)/release-$(RELEASE)

test:
	@scripts/need-packages @test
	@$(MAKE) $(SUBMAKE_FLAGS) all
	@IDSHIM_BUILD=$(BUILD) scripts/tally '$(MAKE) -s test-unit' bats/run

test-matrix:
	@scripts/need-packages @test
	@$(MAKE) $(SUBMAKE_FLAGS) all
	@scripts/fetch-engines
	@IDSHIM_BUILD=$(BUILD) bats/run --matrix

$(RELEASE_TREE)/Makefile:
	@mkdir -p $(@D)
	@git archive -o $(@D).tar $(RELEASE) || { echo 'this needs the whole git history: git fetch --unshallow'; exit 1; }
	@tar -xf $(@D).tar -C $(@D)

test-upgrade: $(RELEASE_TREE)/Makefile
	@scripts/need-packages @test
	@$(MAKE) $(SUBMAKE_FLAGS) all
	@$(MAKE) $(SUBMAKE_FLAGS) -C $(RELEASE_TREE) BUILD=build all
	@IDSHIM_BUILD=$(BUILD) IDSHIM_RELEASE=$(abspath $(RELEASE_TREE))/build \
		bats/run --setup docker-runc --setup podman-crun bats/upgrade

test-tools:
	@scripts/need-packages @tools
	@$(MAKE) $(SUBMAKE_FLAGS) all
	@scripts/fetch-engines --clients
	@images=$$(tests/workloads/make-images) && IDSHIM_BUILD=$(BUILD) IDSHIM_WORKLOADS=$$images bats/run --tools

# SELINUX_POLICY names another policy for the guest, and GUESTS picks among apparmor and selinux.
test-hosts:
	@mkdir -p $(BUILD)
	@scripts/need-packages @hosts
	@packaging/build deb $(BUILD)/hosts >$(BUILD)/hosts.log 2>&1 || { cat $(BUILD)/hosts.log; exit 1; }
	@tests/hosts/run $(BUILD)/hosts/idshim_$(VERSION)_*.deb $(GUESTS)

test-cross:
	@scripts/need-packages @cross
	@tests/cross/run $(BUILD)/arm64
