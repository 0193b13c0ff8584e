package dev.crewdeck.notes;

/** A record or a photo, as this phone knows it. */
public final class Note {
    public final String id;
    public final String text;
    public final boolean photo;
    /** The server's version when we last heard of it; 0 before that. */
    final int version;

    Note(String id, String text, boolean photo, int version) {
        this.id = id;
        this.text = text;
        this.photo = photo;
        this.version = version;
    }
}
