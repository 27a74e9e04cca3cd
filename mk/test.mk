.PHONY: test test-matrix test-hosts test-cross

test:
	@scripts/need-packages @test
	@$(MAKE) $(SUBMAKE_FLAGS) all
	@IDSHIM_BUILD=$(BUILD) scripts/tally '$(MAKE) -s test-unit' bats/run

test-matrix:
	@scripts/need-packages @test
	@$(MAKE) $(SUBMAKE_FLAGS) all
	@scripts/fetch-engines
	@IDSHIM_BUILD=$(BUILD) bats/run --matrix

# SELINUX_POLICY names another policy for the guest, and GUESTS picks among apparmor and selinux.
test-hosts:
	@mkdir -p $(BUILD)
	@scripts/need-packages @hosts
	@packaging/build deb $(BUILD)/hosts >$(BUILD)/hosts.log 2>&1 || { cat $(BUILD)/hosts.log; exit 1; }
	@tests/hosts/run $(BUILD)/hosts/idshim_$(VERSION)_*.deb $(GUESTS)

test-cross:
	@scripts/need-packages @cross
	@tests/cross/run $(BUILD)/arm64
