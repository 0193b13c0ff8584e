package dev.crewdeck.helper;

/** A rectangle on the screen. Its right and bottom edges are outside it. */
public final class Box {
    public final int left, top, right, bottom;

    public Box(int left, int top, int right, int bottom) {
        this.left = left;
        this.top = top;
        this.right = right;
        this.bottom = bottom;
    }
}
