#!/bin/sh
# from-maven.sh GROUP:ARTIFACT:VERSION DIR: put that jar, from Maven Central, at DIR/ARTIFACT.jar.
set -eu

log=$(mvn -q -B org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy -Dartifact="$1" \
	-DoutputDirectory="$2" -Dmdep.stripVersion 2>&1) || {
	printf '%s\n' "$log" >&2
	exit 1
}
