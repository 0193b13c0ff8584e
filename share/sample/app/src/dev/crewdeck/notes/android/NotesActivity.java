package dev.crewdeck.notes.android;

import android.app.Activity;
import android.content.Intent;
import android.net.Uri;
import android.os.Bundle;
import android.os.Handler;
import android.os.Looper;
import android.view.View;
import android.view.ViewGroup;
import android.widget.EditText;
import android.widget.TextView;
import dev.crewdeck.notes.Note;
import dev.crewdeck.notes.Notebook;
import dev.crewdeck.notes.NotesScreen;
import dev.crewdeck.notes.R;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Binds the notes screen to Android's views and life cycle. */
@SuppressWarnings("deprecation") // the typed getters of Bundle need API 33
public final class NotesActivity
        extends Activity implements NotesScreen.Views, View.OnClickListener {
    private static final String SAVED = "screen";

    private final Handler mainThread = new Handler(Looper.getMainLooper());
    private final Runnable refresh = new Runnable() {
        @Override
        public void run() {
            screen.refresh();
        }
    };
    private final Runnable refreshSoon = new Runnable() {
        @Override
        public void run() {
            mainThread.post(refresh);
        }
    };

    private Notebook notebook;
    private NotesScreen screen;
    private EditText input;

    @Override
    protected void onCreate(Bundle saved) {
        super.onCreate(saved);
        setContentView(R.layout.notes);
        input = findViewById(R.id.input);
        findViewById(R.id.shared).setTag(NotesScreen.SHARED);
        for (int id : new int[] {R.id.send, R.id.photo, R.id.shared}) {
            findViewById(id).setOnClickListener(this);
        }
        notebook = AndroidHost.notebook(this);
        screen = new NotesScreen(notebook, this,
                saved == null ? null : (NotesScreen.Saved) saved.getSerializable(SAVED));
        // Android hands the old intent to a recreated activity, and to one opened from Recents.
        boolean fromRecents =
                (getIntent().getFlags() & Intent.FLAG_ACTIVITY_LAUNCHED_FROM_HISTORY) != 0;
        if (saved == null && !fromRecents) {
            handle(getIntent());
        }
    }

    @Override
    protected void onNewIntent(Intent intent) {
        super.onNewIntent(intent);
        handle(intent);
    }

    @Override
    protected void onStart() {
        super.onStart();
        notebook.observe(refreshSoon);
        screen.refresh();
    }

    @Override
    protected void onStop() {
        notebook.forget(refreshSoon);
        super.onStop();
    }

    @Override
    protected void onSaveInstanceState(Bundle out) {
        super.onSaveInstanceState(out);
        out.putSerializable(SAVED, screen.saved());
    }

    private void handle(Intent intent) {
        Map<String, String> extras = new HashMap<>();
        for (String name : NotesScreen.EXTRAS) {
            if (intent.hasExtra(name)) {
                extras.put(name, String.valueOf(intent.getExtras().get(name)));
            }
        }
        Uri link = intent.getData();
        screen.handle(extras,
                link != null && link.isHierarchical() ? link.getQueryParameter("text") : null);
    }

    @Override
    public void onClick(View view) {
        if (view.getId() == R.id.send) {
            screen.send();
        } else if (view.getId() == R.id.photo) {
            screen.addPhoto();
        } else {
            screen.select((String) view.getTag());
        }
    }

    @Override
    public String draft() {
        return input.getText().toString();
    }

    @Override
    public void setDraft(String text) {
        input.setText(text);
        input.setSelection(input.length());
    }

    @Override
    public void show(String status, String sendLabel, String shared, List<Note> notes) {
        setText(findViewById(R.id.status), status);
        setText(findViewById(R.id.send), sendLabel);
        setText(findViewById(R.id.shared), shared);
        // Notes are never removed, and rows are kept so that a refresh cannot cancel a touch.
        ViewGroup rows = findViewById(R.id.rows);
        while (rows.getChildCount() < notes.size()) {
            View row = getLayoutInflater().inflate(R.layout.row, rows, false);
            row.setOnClickListener(this);
            rows.addView(row, 0);
        }
        for (int i = 0; i < notes.size(); i++) {
            rows.getChildAt(i).setTag(notes.get(i).id);
            setText(rows.getChildAt(i), notes.get(i).text);
        }
    }

    private static void setText(View view, String text) {
        TextView label = (TextView) view;
        if (!text.contentEquals(label.getText())) {
            label.setText(text);
        }
    }
}
