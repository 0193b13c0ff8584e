package crewdeck.sim.phone;

import java.io.Serializable;

/** A system image: its API level, its tag (google_atd, google_apis, ...) and its ABI. */
public record Image(int api, String tag, String abi) implements Serializable {
    /** Automated Test Device images have no keyboard, launcher, SystemUI or toasts. */
    public boolean atd() {
        return tag.endsWith("_atd");
    }

    /** Production builds refuse root. */
    public boolean debuggable() {
        return !tag.contains("playstore");
    }

    /** The version that users know: "14" for API 34. */
    public String release() {
        return String.valueOf(api <= 31 ? api - 19 : api - 20);
    }
}
