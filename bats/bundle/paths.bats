#!/usr/bin/env bats
# Reserved roots and kernel interfaces.
# shellcheck disable=SC2016 # Scripts and filters expand later.

load ../lib/helpers
load ../lib/storage

# Prints a filter that calls a function on each path.
at_each() {
	local path
	for path in "${@:2}"; do
		printf '%s("%s") | ' "$1" "$path"
	done
	echo .
}

@test "a mount on or below any root is refused, in both modes" {
	local root expected=()
	for root in "${RESERVED_ROOTS[@]}"; do
		expected+=("overlaps the reserved root $root;")
	done
	run_spec true "$(at_each tmpfs "${RESERVED_ROOTS[@]}")"
	assert_each_refused path-reserved "${expected[@]}"
	configure_fixed
	run_spec true "$(at_each bind "${RESERVED_ROOTS[@]/%//x}")"
	assert_each_refused path-reserved "${expected[@]/#//x }"
}

@test "a mount above a root is refused" {
	configure_fixed
	run_spec true "$(at_each bind /opt /etc /run /)"
	assert_each_refused path-reserved "mount "{/opt,/etc,/run,/}" overlaps"
}

@test "dots, doubled slashes and a missing first slash hide nothing" {
	local paths=(//opt//openshell/ /tmp/../run/./netns /../../etc/openshell opt/openshell/x /opt/app/..)
	run_spec true "$(at_each tmpfs "${paths[@]}")"
	assert_each_refused path-reserved "${paths[@]/#/mount }"
}

@test "paths beside a root are fine" {
	local paths=(/opt/app /opt/openshell-tools /opt/open /run/netns2 /etc/openshell.d /srv/opt/openshell)
	run_spec "pwd; stat -fc %T ${paths[*]} | uniq" "$(at_each tmpfs "${paths[@]}") | cwd(\"/run/openshell2\")"
	assert_lines /run/openshell2 tmpfs
}

@test "the image's links are followed" {
	fresh_rootfs 'mkdir run var; ln -s /run var/run; ln -s ../../../opt up; ln -s var/run/netns chain
		ln -s /opt/openshell/absent dangling; ln -s / top; ln -s loop loop'
	run_spec true "$(at_each tmpfs /var/run/openshell /up /chain/x /dangling /top /loop)"
	assert_each_refused path-reserved '/var/run/openshell, which leads to /run/openshell,' \
		'/up, which leads to /opt,' '/chain/x, which leads to /run/netns/x,' /dangling /top 'a loop'
	run_spec 'stat -fc %T /run/app' 'tmpfs("/var/run/app")'
	assert_output tmpfs
}

@test "a working directory, a device and a mask are held to the same rule" {
	local path
	fresh_rootfs 'ln -s /run/openshell work'
	for path in /opt /etc/openshell/x /work; do
		run_spec true "cwd(\"$path\")"
		assert_refused path-reserved "working directory $path"
	done
	configure_fixed
	run_spec true 'device("/opt/openshell/bin/x"; 438; "rw") | .linux.maskedPaths += ["/run/openshell"]'
	assert_each_refused path-reserved 'device /opt/openshell/bin/x' 'masked path /run/openshell'
}

@test "the roots are safe in a new tmpfs at /run, on any root and through a link" {
	fresh_rootfs 'mkdir -m 777 run var; ln -s ../run var/run'
	run_spec "touch /run/mine; stat -fc %T /run; $(tamper_script)" 'tmpfs("/var/run"; "mode=777")'
	assert_lines tmpfs tried
	run_spec "touch /run/mine; $(tamper_script)" 'read_only | tmpfs("/run"; "mode=777")'
	assert_output tried
	configure_fixed
	run_spec true 'read_only | bind("/run")'
	assert_refused path-reserved 'mount /run overlaps'
}

@test "the operator's roots count as the built-in ones do" {
	configure '{"reserved": ["/srv/acme/state"]}'
	run_spec true "$(at_each tmpfs /srv /srv/acme/state/x)"
	assert_each_refused path-reserved "mount "{/srv,/srv/acme/state/x}" overlaps the reserved root /srv/acme/state"
	fresh_rootfs 'mkdir -p srv/acme; chown 1000 srv/acme'
	run_spec "$(tamper_script /srv/acme/state)"
	assert_output tried
	chown 1000 "$BUNDLE/rootfs/srv"
	run_spec true
	assert_refused path-reserved "image's /srv,"
}

@test "no bind enters or covers a kernel interface, wherever that is mounted" {
	configure_fixed
	fresh_rootfs 'ln -s /sys/kernel link'
	run_spec true 'mount("proc"; "proc"; "/a/proc"; "") |
		'"$(at_each bind /proc/sys /sys /sys/fs/cgroup/x /dev /dev/pts /link /a /a/proc/1)"
	assert_each_refused path-reserved "mount "{/proc/sys,/sys,/sys/fs/cgroup/x,/dev,/dev/pts,/a,/a/proc/1}" enters" \
		'/link, which leads to /sys/kernel,'
}

@test "no working directory enters a kernel interface" {
	local path
	fresh_rootfs 'ln -s /proc/self/fd/7 work'
	for path in /proc/self/fd/7 /work /sys /dev /proc/self/cwd/../../../tmp; do
		run_spec true "cwd(\"$path\")"
		assert_refused path-reserved "working directory $path" "kernel's interface"
	done
}

@test "an image cannot move or replace /proc" {
	fresh_rootfs 'mkdir elsewhere; ln -s elsewhere proc'
	run_spec true
	assert_refused path-reserved /proc
	fresh_rootfs 'mkdir -p proc/self'
	run_spec true 'del(.mounts[0])'
	assert_refused path-reserved 'proc is not mounted'
}

@test "a link inside a volume cannot lead a mount to a reserved place" {
	local target
	configure_fixed
	# crun makes no mount point behind a link that dangles.
	fresh_rootfs 'mkdir -p opt/openshell run/openshell/x etc/openshell'
	for target in /opt/openshell /run/openshell/x /etc/openshell /run /sys/kernel; do
		ln -sfn "$target" "$OUTSIDE/link"
		run_spec 'touch /sandbox/ran' 'bind("/data") | bind("/data/link")'
		assert_refused path-reserved "landed on $target"
		[[ ! -e $BUNDLE/rootfs/sandbox/ran ]]
	done
}

@test "a link inside a volume cannot lead a tmpfs, a granted mount or the working directory astray" {
	grant path "$OUTSIDE" rw
	fresh_rootfs 'mkdir etc/openshell-tls'
	ln -s /etc/openshell-tls "$OUTSIDE/reserved"
	ln -s /home/app "$OUTSIDE/elsewhere"
	run_spec true 'bind("/data") | tmpfs("/data/reserved")'
	assert_refused path-reserved 'landed on /etc/openshell-tls'
	run_spec true 'bind("/data") | cwd("/data/reserved")'
	assert_refused path-reserved 'working directory /data/reserved'
	run_spec true 'bind("/data") | bind("/data/elsewhere")'
	assert_refused mount-forbidden /data/elsewhere
}

@test "the agent cannot touch a root in a /run, /opt or /etc that it may write" {
	local prepare
	for prepare in 'chown 1000 run opt etc' 'chmod 777 run opt etc' 'chgrp 1001 run opt etc; chmod 775 run opt etc' \
		"for root in ${RESERVED_ROOTS[*]}; do install -d -o 1000 -m 777 .\$root; done"; do
		fresh_rootfs "mkdir run opt; $prepare"
		run_spec "$(tamper_script)"
		assert_output tried
	done
}

@test "without idshim, the same attempts succeed" {
	fresh_rootfs 'mkdir run opt; chown 1000 . run opt etc'
	run_spec_bare "$(tamper_script)"
	assert_contains 'made /etc/openshell-tls'
	assert_contains 'opened /run/openshell'
	assert_contains 'moved /opt/openshell'
	assert_contains 'moved the way to /run/netns'
}

@test "a / that the agent may write is refused, unless it is read-only" {
	local prepare
	for prepare in 'chmod 1777 .' 'chgrp 1001 .; chmod 775 .' 'chown 1000 .; chmod 555 .'; do
		fresh_rootfs "$prepare"
		run_spec true
		assert_refused path-reserved "image's /," --read-only
	done
	run_spec "$(tamper_script)" read_only
	assert_output tried
}

@test "with user namespaces allowed, a mount is not enough to hold a root" {
	configure '{"allow_user_namespaces": true}'
	run_spec true 'read_only | tmpfs("/run"; "mode=777")'
	assert_refused path-reserved /run
	fresh_rootfs 'mkdir -m 777 opt'
	run_spec true
	assert_refused path-reserved "image's /opt,"
}

@test "a root, or the way to it, that is a link or a file is refused, and the host is untouched" {
	local prepare
	for prepare in "ln -s $OUTSIDE opt" 'touch run' "mkdir run; ln -s $OUTSIDE run/openshell" \
		'ln -s /sandbox etc/openshell' 'mkdir opt; touch opt/openshell'; do
		fresh_rootfs "$prepare"
		run_spec true
		assert_refused path-reserved 'needs a directory'
	done
	assert_equal "$(ls "$OUTSIDE") $(stat -c %a "$OUTSIDE")" 'file 700'
}

@test "what the image ships under the roots is hidden" {
	fresh_rootfs 'mkdir -p run/openshell opt/openshell/bin etc/openshell
		echo forged | tee run/openshell/{identity.json,extra} opt/openshell/extra >etc/openshell/policy.yaml
		ln -s /bin/false opt/openshell/bin/idshim-init'
	run_spec 'find /run/openshell /opt/openshell /etc/openshell ! -type d | sort; grep -c uid /run/openshell/identity.json'
	assert_lines /opt/openshell/bin/idshim-init /run/openshell/{identity.json,orders} 1
}

@test "a missing hook refuses a container with a bind, and no other" {
	mkdir "$BATS_TEST_TMPDIR/partial"
	cp "$BUILD"/{idshim,idshim-init} "$BATS_TEST_TMPDIR/partial"
	configure_fixed
	BUILD=$BATS_TEST_TMPDIR/partial run_spec true 'bind("/data")'
	assert_refused install-broken 'idshim-hook is missing'
	BUILD=$BATS_TEST_TMPDIR/partial run_spec 'id -u'
	assert_output 1500
}

@test "what the host's hooks mount needs no grant, but may not land on a root" {
	local hook=$BATS_TEST_TMPDIR/hook
	cat >"$hook" <<-SCRIPT
		#!/bin/sh
		exec nsenter -m -t "\$(jq .pid)" mount --bind "$OUTSIDE" "$BUNDLE/rootfs\$1"
	SCRIPT
	chmod 755 "$hook"
	grant path "$OUTSIDE" rw
	local filter='bind("/data") | .hooks.createRuntime = [{path: "\(env.BATS_TEST_TMPDIR)/hook",
		args: ["hook", env.TARGET], env: ["PATH=\(env.PATH)"]}]'
	TARGET=/opt/openshell run_spec true "$filter"
	assert_refused path-reserved 'landed on /opt/openshell'
	configure
	TARGET=/home/app run_spec 'cat /home/app/file' "${filter#*|}"
	assert_output outside
}

@test "the supervisor refuses to go on if its own mounts are writable" {
	local copy=$BATS_TEST_TMPDIR/copy target rewritten
	write_spec 'echo agent ran'
	shim create --bundle "$BUNDLE" storage </dev/null &>/dev/null 3>&-
	rewritten=$(bare state storage | jq -r .bundle)
	mkdir "$copy"
	for target in /run/openshell /opt/openshell /opt/openshell/bin/idshim-init; do
		jq --arg target "$target" '(.mounts[] | select(.destination == $target)).options -= ["ro"]' \
			"$rewritten/config.json" >"$copy/config.json"
		run bare run --bundle "$copy" copy
		assert_refused path-reserved "$target" 'not on a read-only mount'
		refute_contains 'agent ran'
	done
}
