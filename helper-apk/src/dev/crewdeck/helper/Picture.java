package dev.crewdeck.helper;

/** A captured screen. */
public interface Picture {
    /** ARGB, row by row. */
    int[] pixels();

    byte[] png();

    /** Quality is 1 to 100. */
    byte[] jpeg(int quality);
}
