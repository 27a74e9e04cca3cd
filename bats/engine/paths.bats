#!/usr/bin/env bats
# Reserved roots and kernel interfaces, as images and flags reach them.
# shellcheck disable=SC2016 # Scripts and filters expand later.

load ../lib/helpers
load ../lib/storage

setup_file() {
	make_app_image
}

@test "an image's VOLUME and WORKDIR stay clear of the roots, through its links too" {
	make_image reserved -c 'USER app' -c 'VOLUME /var/run/openshell' -c 'VOLUME /opt' \
		-c 'WORKDIR /etc/openshell/work' --prepare 'mkdir run var; ln -s /run var/run'
	run_image reserved true
	assert_each_refused path-reserved 'reserved root /run/openshell;' 'volume /opt overlaps' \
		'working directory /etc/openshell/work'
}

@test "the creator's flags stay clear of the roots and the kernel's interfaces, in fixed mode too" {
	configure_fixed
	run_image app true -v "$OUTSIDE:/opt/openshell/bin" -v cache:/run/netns --tmpfs /etc/openshell-tls \
		--device /dev/null:/run/openshell-sidecar/null -v "$OUTSIDE:/sys/kernel" -v "$OUTSIDE:/dev/pts"
	assert_each_refused path-reserved 'mount /opt/openshell/bin' 'mount /run/netns' 'mount /etc/openshell-tls' \
		'device /run/openshell-sidecar/null' 'mount /sys/kernel enters' 'mount /dev/pts enters'
}

@test "WORKDIR /proc/self/fd/7 is refused" {
	make_image descriptor -c 'USER app' -c 'WORKDIR /proc/self/fd/7'
	run_image descriptor true
	assert_refused path-reserved 'working directory /proc/self/fd/7'
}

@test "a link in an image's volume leads no other mount onto a root" {
	make_image nested -c 'USER app' -c 'VOLUME /data' \
		--prepare 'mkdir -p data opt/openshell; ln -s /opt/openshell data/link'
	run_image nested 'echo agent ran' --tmpfs /data/link
	assert_refused path-reserved 'reserved root /opt/openshell'
	refute_contains 'agent ran'
}

@test "a link in a bind is caught where the mount lands, and the hook's refusal reaches the terminal" {
	make_image target -c 'USER app' --prepare 'mkdir -p run/openshell'
	ln -s /run/openshell "$OUTSIDE/link"
	grant path "$OUTSIDE" rw
	run_image target 'echo agent ran' -v "$OUTSIDE:/data" --tmpfs /data/link
	assert_refused path-reserved 'landed on /run/openshell'
	refute_contains 'agent ran'
}

@test "an image that owns /run, /opt, /etc and the roots can touch none of them" {
	make_image owner -c 'USER app' -c 'VOLUME /opt/app' -c 'WORKDIR /opt/openshell-tools' --prepare "
		for root in ${RESERVED_ROOTS[*]}; do mkdir -p .\$root; echo forged >.\$root/shipped; done
		chown -R 1000 run opt etc"
	local script
	script="find /run /opt /etc -name shipped; $(tamper_script)"
	run_image owner "$script" --name owner
	assert_output tried
	run engine start -a owner
	assert_output tried
	run_image owner "$script" --read-only
	assert_output tried
}

@test "the roots are safe in a tmpfs at /run, on any root and through a link" {
	make_image linked -c 'USER app' --prepare 'mkdir run var; ln -s /run var/run'
	run_image app "touch /run/mine; $(tamper_script)" --tmpfs /run:mode=777
	assert_output tried
	run_image linked "stat -fc %T /run; $(tamper_script)" --read-only --tmpfs /var/run
	assert_lines tmpfs tried
}

@test "idshim adds no target outside the roots and the workspace to an engine's spec" {
	local id given made
	id=$(shim_run -d --read-only --init -v /data app sleep 600)
	made=$(find "$STORE" -maxdepth 5 -path "*/$id/*idshim/config.json")
	given=$(find "$STORE" /run/containerd -maxdepth 5 \( -path "*/$id/config.json" -o -path "*/$id/userdata/config.json" \) \
		2>/dev/null || true)
	run stray_targets "$given" "$made"
	assert_success
	assert_output ''
	run stray_targets "$REPO/bats/lib/bundle.json" "$made"
	assert_contains /data
}
