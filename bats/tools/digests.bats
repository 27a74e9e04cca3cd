#!/usr/bin/env bats
# Nothing that a creator or an image can set makes a "digests" rule fit, in any store.
# shellcheck disable=SC2154 # bats sets $output.

load ../lib/helpers
load ../lib/archives

setup_file() {
	make_image trusted --prepare 'echo trusted >whose'
	make_image impostor --prepare 'echo impostor >whose'
}

trust() {
	configure "{\"rules\": [{\"name\": \"trusted\", \"digests\": [\"$1\"], \"treatment\": \"untouched\"}]}"
}

# assert_not_trusted RUN-ARGUMENT...
assert_not_trusted() {
	run shim_run --rm "$@" id -u
	assert_refused user-missing
}

# Serves a registry on the engine's loopback, until the set-up ends.
start_registry() {
	local beside=$$
	[[ $ENGINE != docker ]] || beside=$(<"$(dockerd_pid_file)")
	printf 'version: 0.1\nstorage: {filesystem: {rootdirectory: %s}}\nhttp: {addr: "127.0.0.1:5000"}\n' \
		"$WORK/registry" >"$WORK/registry.yml"
	daemonize "$WORK/registry.log" nsenter --net --target "$beside" "$IDSHIM_WORKLOADS/registry" serve "$WORK/registry.yml"
	wait_for grep -q listening "$WORK/registry.log"
}

@test "the Id fits, however the image is named, and no tag, label, annotation or derived image does" {
	local id flags
	id=$(image_id trusted)
	trust "$id"
	engine tag trusted localhost/renamed
	assert_equal "$(shim_run --rm localhost/renamed id -u) $(shim_run --rm "$id" id -u)" '0 0'

	engine tag impostor "localhost/trusted:${id#sha256:}"
	assert_not_trusted "localhost/trusted:${id#sha256:}"
	engine tag impostor "localhost/trusted@sha256:${id#sha256:}" || true
	flags=(--label "com.docker.compose.image=$id" -e "IDSHIM_IMAGE_ID=$id")
	[[ $ENGINE == docker ]] || flags+=(--annotation "io.kubernetes.cri-o.ImageRef=$id")
	assert_not_trusted "${flags[@]}" impostor

	bare_run --name parent trusted touch /added
	engine commit parent localhost/derived
	assert_not_trusted localhost/derived
}

@test "an archive does not fit by claiming the digest in its name, or the config over other layers" {
	local layer config digest
	new_layout
	layer=$(add_layer 'echo genuine >whose')
	config=$(jq -n --argjson layer "$layer" --arg architecture "$(dpkg --print-architecture)" \
		'{$architecture, os: "linux", config: {}, history: [{}], rootfs: {type: "layers", diff_ids: [$layer.digest]}}' | add_blob config.v1+json)
	digest=$(jq -r .digest <<<"$config")
	trust "$digest"

	# Most stores refuse these archives, or to run what they hold.
	load_image localhost/forged:1 "$config" "$(add_layer 'echo forged >whose')" || true
	run shim_run --rm localhost/forged:1 cat /whose
	assert_failure
	[[ $(bare_run --rm localhost/forged:1 cat /whose 2>&1) != forged ]] || assert_refused user-missing
	engine rmi -f localhost/forged:1 || true

	load_image "localhost/claims:1@$digest" "$(jq -c '.comment = "other"' "$LAYOUT/blobs/sha256/${digest#*:}" | add_blob config.v1+json)" "$layer" || true
	for name in localhost/claims{:1,"@$digest",":1@$digest"}; do
		run shim_run --rm "$name" cat /whose
		assert_failure
	done

	load_image localhost/genuine:1 "$config" "$layer"
	assert_equal "$(shim_run --rm localhost/genuine:1 cat /whose)" genuine
}

@test "each of the RepoDigests fits as it is pasted, and not for another image of that repository" {
	local name=127.0.0.1:5000/monitor flags=() digests digest
	[[ $ENGINE == docker ]] || flags=(--tls-verify=false)
	start_registry
	engine tag trusted "$name:1" && engine tag impostor "$name:2"
	engine push "${flags[@]}" "$name:1" && engine push "${flags[@]}" "$name:2"
	engine pull "${flags[@]}" "$name:1" && engine pull "${flags[@]}" "$name:2"
	mapfile -t digests < <(engine image inspect "$name:1" | jq -r '.[0].RepoDigests[]' | grep "^$name@")
	((${#digests[@]}))
	for digest in "${digests[@]}"; do
		trust "$digest"
		assert_equal "$(shim_run --rm "$name:1" id -u)" 0
		assert_not_trusted "$name:2"
	done
}
