import com.android.apksig.ApkSigner;
import java.io.File;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Locale;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

/**
 * Stamp APK KEYSTORE FOLDER COUNT writes f001.apk and so on: copies of the filler app that differ
 * in their package. Building each one would take seconds.
 */
public final class Stamp {
    public static void main(String[] arguments) throws Exception {
        char[] password = "android".toCharArray();
        KeyStore keys = KeyStore.getInstance(new File(arguments[1]), password);
        ApkSigner.SignerConfig signer =
                new ApkSigner.SignerConfig
                        .Builder("debug", (PrivateKey) keys.getKey("debug", password),
                                List.of((X509Certificate) keys.getCertificate("debug")))
                        .build();
        File unsigned = new File(arguments[2], "unsigned.zip");
        try (ZipFile original = new ZipFile(arguments[0])) {
            for (int i = 1; i <= Integer.parseInt(arguments[3]); i++) {
                String name = String.format(Locale.ROOT, "f%03d", i);
                copy(original, unsigned, name);
                new ApkSigner.Builder(List.of(signer))
                        .setInputApk(unsigned)
                        .setOutputApk(new File(arguments[2], name + ".apk"))
                        .setV1SigningEnabled(false)
                        .build()
                        .sign();
            }
        }
        Files.delete(unsigned.toPath());
    }

    private static void copy(ZipFile original, File copy, String name) throws Exception {
        try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(copy.toPath()))) {
            out.putNextEntry(new ZipEntry("AndroidManifest.xml"));
            String manifest = latin1(read(original, "AndroidManifest.xml"));
            if (!manifest.contains(wide(".f000"))) {
                throw new IllegalStateException("the manifest does not name its package in UTF-16");
            }
            out.write(manifest.replace(wide(".f000"), wide("." + name))
                              .getBytes(StandardCharsets.ISO_8859_1));
            out.putNextEntry(new ZipEntry("classes.dex"));
            out.write(read(original, "classes.dex"));
        }
    }

    private static byte[] read(ZipFile zip, String name) throws Exception {
        return zip.getInputStream(zip.getEntry(name)).readAllBytes();
    }

    private static String wide(String text) {
        return latin1(text.getBytes(StandardCharsets.UTF_16LE));
    }

    private static String latin1(byte[] bytes) {
        return new String(bytes, StandardCharsets.ISO_8859_1);
    }
}
