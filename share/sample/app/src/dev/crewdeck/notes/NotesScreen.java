package dev.crewdeck.notes;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** What the screen shows and what its controls do. Only the main thread uses it. */
public final class NotesScreen {
    /** The views of res/layout/notes.xml. */
    public interface Views {
        String draft();

        /** Replace the field's text, with the cursor at its end. */
        void setDraft(String text);

        /** The notes come newest first, without the shared one. */
        void show(String status, String sendLabel, String shared, List<Note> notes);
    }

    /** What is carried over when the screen is made again, as after a rotation. */
    public static final class Saved implements Serializable {
        private static final long serialVersionUID = 1;

        /** The record that the field is a new text for, or null. */
        private String editing;
    }

    /** The names of the extras that {@link #handle} reads. */
    public static final String[] EXTRAS = {
            "server", "client", "bug", "do", "text", "record", "bytes"};
    /** The record that every phone has, and so the one that they fight over. */
    public static final String SHARED = "shared";

    private static final int PHOTO_BYTES = 16 * 1024;

    private final Notebook notebook;
    private final Views views;
    private final Saved state;

    /** `saved` is null for a new screen. */
    public NotesScreen(Notebook notebook, Views views, Saved saved) {
        this.notebook = notebook;
        this.views = views;
        state = saved == null ? new Saved() : saved;
        if (saved != null) {
            notebook.screenRecreated();
        }
    }

    public Saved saved() {
        return state;
    }

    public void refresh() {
        List<Note> notes = new ArrayList<>();
        String shared = "Shared note";
        for (Note note : notebook.notes()) {
            if (note.id.equals(SHARED)) {
                shared = "Shared: " + note.text;
            } else {
                notes.add(0, note);
            }
        }
        views.show(notebook.status(), state.editing == null ? "Send" : "Save", shared, notes);
    }

    /** Add the draft as a note, or save it to the one that is being edited. */
    public void send() {
        String text = views.draft();
        if (text.trim().isEmpty()) {
            return;
        }
        if (state.editing == null) {
            add(text);
        } else {
            notebook.edit(state.editing, text);
        }
        stopEditing();
    }

    public void addPhoto() {
        notebook.addPhoto(PHOTO_BYTES);
    }

    /** A tap on a note puts its text in the field, and a second tap gives that up. */
    public void select(String id) {
        Note note = notebook.note(id);
        if (id.equals(state.editing)) {
            stopEditing();
        } else if (note == null || !note.photo) {
            state.editing = id;
            views.setDraft(note == null ? "" : note.text);
            refresh();
        }
    }

    /**
     * Act on an intent, once. `linkText` is the text parameter of its crewnotes://new link, or
     * null. Throws IllegalArgumentException for an extra that makes no sense.
     */
    public void handle(Map<String, String> extras, String linkText) {
        notebook.configure(extras.get("server"), extras.get("client"), extras.get("bug"));
        if (linkText != null) {
            stopEditing();
            views.setDraft(linkText);
        }
        String text = extra(extras, "text", "Untitled");
        switch (extra(extras, "do", "")) {
            case "":
                break;
            case "add":
                add(text);
                break;
            case "edit":
                notebook.edit(extra(extras, "record", SHARED), text);
                break;
            case "photo":
                notebook.addPhoto(Integer.parseInt(extra(extras, "bytes", "" + PHOTO_BYTES)));
                break;
            default:
                throw new IllegalArgumentException("do must be add, edit or photo");
        }
    }

    private static String extra(Map<String, String> extras, String name, String fallback) {
        return extras.containsKey(name) ? extras.get(name) : fallback;
    }

    private void add(String text) {
        notebook.edit(Write.newKey(), text);
    }

    private void stopEditing() {
        state.editing = null;
        views.setDraft("");
        refresh();
    }
}
