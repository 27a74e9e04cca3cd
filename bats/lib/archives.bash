# OCI archives, put together blob by blob in $LAYOUT.

new_layout() {
	LAYOUT=$(mktemp -d "$BATS_TEST_TMPDIR/layout.XXXXXX")
	mkdir -p "$LAYOUT/blobs/sha256"
	echo '{"imageLayoutVersion": "1.0.0"}' >"$LAYOUT/oci-layout"
}

# add_blob TYPE: stores standard input, and prints its descriptor.
add_blob() {
	local file hex
	file=$(mktemp "$LAYOUT/blob.XXXXXX")
	cat >"$file"
	hex=$(sha256sum <"$file" | cut -c -64)
	jq -n --arg type "application/vnd.oci.image.$1" --arg hex "$hex" --argjson size "$(stat -c %s "$file")" \
		'{mediaType: $type, digest: "sha256:\($hex)", $size}'
	mv "$file" "$LAYOUT/blobs/sha256/$hex"
}

# add_layer SHELL: stores the default root filesystem, as SHELL leaves it.
add_layer() {
	local root
	root=$(mktemp -d "$BATS_TEST_TMPDIR/root.XXXXXX")
	chmod 755 "$root" && make_rootfs "$root" "$1" && tar -C "$root" -c . | add_blob layer.v1.tar
}

# add_manifest LAYER: stores a manifest for the config whose descriptor is on standard input.
add_manifest() {
	jq --argjson layer "$1" \
		'{schemaVersion: 2, mediaType: "application/vnd.oci.image.manifest.v1+json", config: ., layers: [$layer]}' |
		add_blob manifest.v1+json
}

# load_image NAME CONFIG LAYER: loads an image of these two descriptors, in a form for every store.
load_image() {
	add_manifest "$3" <<<"$2" | jq --arg name "$1" '{schemaVersion: 2, manifests: [.annotations =
		{"io.containerd.image.name": $name, "org.opencontainers.image.ref.name": $name}]}' >"$LAYOUT/index.json"
	# Podman would prefer this one, and then check the layers.
	[[ $ENGINE == podman ]] || jq -n --arg name "$1" --argjson config "$2" --argjson layer "$3" \
		'def file: "blobs/sha256/" + .digest[7:]; [{Config: ($config | file), RepoTags: [$name], Layers: [$layer | file]}]' \
		>"$LAYOUT/manifest.json"
	tar -C "$LAYOUT" -c . | engine load
}
