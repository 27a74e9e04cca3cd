#!/usr/bin/env bats
# The set-up's real containerd, driven by ctr: Kubernetes' namespace, and any other.

load ../lib/helpers
load ../lib/callers
load ../lib/shared

setup_file() {
	make_shared_image
	make_image rooted
	engine save rooted | ctr -n k8s.io images import - >/dev/null
}

teardown() {
	local namespace
	for namespace in k8s.io default; do
		ctr -n "$namespace" tasks ls -q | xargs -r ctr -n "$namespace" tasks rm -f &>/dev/null
		ctr -n "$namespace" containers ls -q | xargs -r ctr -n "$namespace" containers rm
	done
	common_teardown
}

@test "in k8s.io, start and exec reach the runtime byte for byte" {
	watch_idshim
	ctr -n k8s.io run -d --null-io --runc-binary "$WATCHED" \
		--mount "type=bind,src=$BATS_TEST_TMPDIR,dst=/host,options=rbind:ro" \
		"$(ctr -n k8s.io images ls -q | grep rooted)" pod sleep 600
	run ctr -n k8s.io tasks exec --exec-id root pod sh -c 'id -u; cat /proc/1/comm; ls /host/before'
	assert_output $'0\nsleep\n/host/before'
	# As OpenShift assigns them: a UID that the image has never heard of, and GID 0.
	run ctr -n k8s.io tasks exec --exec-id assigned --user 1000680000:0 pod sh -c 'id -u; id -g'
	assert_output $'1000680000\n0'
	assert_untouched
}

@test "in any other namespace a container is a plain bundle, whatever it claims" {
	local id run=(ctr run --rm --runc-binary "$BUILD/idshim" --label io.cri-containerd.kind=container
		--annotation io.kubernetes.cri.container-type=container)
	make_bundle "$BATS_TEST_TMPDIR/bundle" '.process.user = {uid: 0, gid: 0}'
	# containerd names the bundle after the ID.
	for id in plain buildah1 buildah-buildah1; do
		run "${run[@]}" --rootfs "$BATS_TEST_TMPDIR/bundle/rootfs" "$id" id
		assert_refused user-root
	done
	assert_equal "$(logged_codes)" user-root

	# shellcheck disable=SC2016 # jq expands these.
	edit_bundle "$BATS_TEST_TMPDIR/bundle" '.annotations["io.idshim.image-user"] = "app" |
		.root.path = $root | .process.args = ["sh", "-c", $script]' \
		--arg root "$BATS_TEST_TMPDIR/bundle/rootfs" --arg script "$CREDENTIALS"
	run "${run[@]}" --config "$BATS_TEST_TMPDIR/bundle/config.json" managed
	assert_output "$(agent_credentials 1000 1001 app)"
}
