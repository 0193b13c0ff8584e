# Radicale, and vdirsyncer as its client. Needs lib/proxy.
# shellcheck shell=bash

# Sets RADICALE, a server with the empty address book /ann/book/.
start_radicale() {
	local folder=$BATS_FILE_TMPDIR/radicale
	mkdir -p "$folder/collection-root/ann/book"
	echo '{"tag": "VADDRESSBOOK"}' >"$folder/collection-root/ann/book/.Radicale.props"
	spawn "$folder/out" radicale --config "" --server-hosts 127.0.0.1:0 --auth-type none \
		--rights-type authenticated --storage-filesystem-folder "$folder" --logging-level info
	await "$folder/out.err" 'server ready'
	RADICALE=http://127.0.0.1:$(sed -n "s/.*Listening on .*:\([0-9]*\)'.*/\1/p" "$folder/out.err")
	export RADICALE BOOK=$folder/collection-root/ann/book
}

# card UID NAME
card() {
	printf '%s\r\n' BEGIN:VCARD VERSION:3.0 "UID:$1" "FN:$2" "N:$2;;;;" END:VCARD
}

# Sync 12 new contacts to an emptied book through $PROXY, again and again until a run succeeds.
sync_contacts() {
	local number
	rm -rf contacts status "$BOOK"/*.vcf
	mkdir contacts
	for number in {1..12}; do card "contact-$number" "Contact $number" >"contacts/$number.vcf"; done
	cat >config <<-END
		[general]
		status_path = "$PWD/status"
		[pair book]
		a = "here"
		b = "there"
		collections = null
		conflict_resolution = "a wins"
		[storage here]
		type = "filesystem"
		path = "$PWD/contacts"
		fileext = ".vcf"
		[storage there]
		type = "carddav"
		url = "$PROXY/ann/book/"
		username = "ann"
		password = "hunter2"
	END
	vdirsyncer -c config discover
	for number in {1..40}; do
		! vdirsyncer -c config sync || return 0
	done
	return 1
}

# "FILES DISTINCT-UIDS" on the server.
contacts_stored() {
	echo "$(find "$BOOK" -maxdepth 1 -name '*.vcf' | wc -l) $(grep -h ^UID "$BOOK"/*.vcf | sort -u | wc -l)"
}
