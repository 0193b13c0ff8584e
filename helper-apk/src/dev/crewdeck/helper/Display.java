package dev.crewdeck.helper;

/** The default display as it is rotated now. */
public final class Display {
    public int width, height;
    /** Quarter turns, 0 to 3. */
    public int rotation;
    /** Dots per inch. */
    public int density;
}
