package crewdeck.sim.system;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** What the installer reads from an APK. It sees that a signature is there, and checks none. */
record Apk(Path file, Manifest manifest, List<String> abis, boolean signed) {
    static Apk read(Path file) throws IOException {
        try (ZipFile zip = new ZipFile(file.toFile())) {
            ZipEntry entry = zip.getEntry("AndroidManifest.xml");
            if (entry == null) {
                throw new IOException("AndroidManifest.xml");
            }
            Manifest manifest =
                    new Manifest(BinaryXml.parse(zip.getInputStream(entry).readAllBytes()));
            List<String> names = zip.stream().map(ZipEntry::getName).toList();
            List<String> abis = names.stream()
                                        .filter(name -> name.matches("lib/[^/]+/.+\\.so"))
                                        .map(name -> name.split("/")[1])
                                        .toList();
            boolean signed =
                    Files.readString(file, StandardCharsets.ISO_8859_1).contains("APK Sig Block 42")
                    || names.stream().anyMatch(name -> name.matches("META-INF/.*\\.(RSA|DSA|EC)"));
            return new Apk(file, manifest, abis, signed);
        }
    }

    /** Null for a base APK. */
    String split() {
        return manifest.root().get("split");
    }

    String installedName() {
        return split() == null ? "base.apk" : "split_" + split() + ".apk";
    }
}
