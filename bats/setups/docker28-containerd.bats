#!/usr/bin/env bats
# Docker's containerd image store, where one image ID covers several platforms.

load ../lib/helpers

# add_blob TYPE: stores standard input in $LAYOUT, and prints its descriptor.
add_blob() {
	local file hex
	file=$(mktemp "$LAYOUT/blob.XXXXXX")
	cat >"$file"
	hex=$(sha256sum <"$file" | cut -c -64)
	jq -n --arg type "application/vnd.oci.image.$1" --arg hex "$hex" --argjson size "$(stat -c %s "$file")" \
		'{mediaType: $type, digest: "sha256:\($hex)", $size}'
	mv "$file" "$LAYOUT/blobs/sha256/$hex"
}

# add_platform ARCHITECTURE USER LAYER: stores a config and a manifest, and prints the latter's descriptor.
add_platform() {
	jq -n --arg architecture "$1" --arg User "$2" --argjson layer "$3" \
		'{$architecture, os: "linux", config: {$User}, rootfs: {type: "layers", diff_ids: [$layer.digest]}}' |
		add_blob config.v1+json | tee "$BATS_TEST_TMPDIR/$1.config" |
		jq --argjson layer "$3" \
			'{schemaVersion: 2, mediaType: "application/vnd.oci.image.manifest.v1+json", config: ., layers: [$layer]}' |
		add_blob manifest.v1+json | jq --arg architecture "$1" '.platform = {$architecture, os: "linux"}'
}

# load_platforms ARCHITECTURE=USER...: loads the image `multi`. Every platform has the host's programs.
load_platforms() {
	local layer platform
	LAYOUT=$BATS_TEST_TMPDIR/layout
	mkdir -p "$LAYOUT/blobs/sha256"
	make_rootfs "$BATS_TEST_TMPDIR/rootfs"
	layer=$(tar -C "$BATS_TEST_TMPDIR/rootfs" -c . | add_blob layer.v1.tar)
	for platform; do
		add_platform "${platform%=*}" "${platform#*=}" "$layer"
	done | jq -s '{schemaVersion: 2, mediaType: "application/vnd.oci.image.index.v1+json", manifests: .}' |
		add_blob index.v1+json |
		jq '{schemaVersion: 2, manifests: [.annotations["io.containerd.image.name"] = "localhost/multi:latest"]}' \
			>"$LAYOUT/index.json"
	echo '{"imageLayoutVersion": "1.0.0"}' >"$LAYOUT/oci-layout"
	tar -C "$LAYOUT" -c . | engine load
}

# Prints the digest of a platform's config.
config_digest() {
	jq -r .digest "$BATS_TEST_TMPDIR/$1.config"
}

@test "each platform of one image runs as the user that it declares" {
	# shellcheck disable=SC2016 # The container's shell expands these.
	local script='echo "$(id -u):$(id -g) $IDSHIM_IMAGE_ID"' native
	native=$(engine version --format '{{.Server.Arch}}')
	load_platforms mips64le=1234:1235 "$native=app" mips64=root

	# With --user 0, the spec tells nothing of the declaration.
	run shim_run --rm --user 0 localhost/multi sh -c "$script"
	assert_output "1000:1001 $(config_digest "$native")"
	run shim_run --rm --user 0 --platform linux/mips64le localhost/multi sh -c "$script"
	assert_output "1234:1235 $(config_digest mips64le)"
	run shim_run --rm --platform linux/mips64 localhost/multi sh -c "$script"
	assert_refused user-root
}
