package dev.crewdeck.filler.android;

import android.app.AlarmManager;
import android.app.PendingIntent;
import android.app.job.JobInfo;
import android.app.job.JobScheduler;
import android.content.BroadcastReceiver;
import android.content.ComponentName;
import android.content.Context;
import android.content.Intent;
import android.os.SystemClock;

/** Starts the app's process, and sets the repeating alarms and the job that the extras ask for. */
public final class Wake extends BroadcastReceiver {
    /** Android repeats no alarm sooner. */
    private static final long ALARM_PERIOD_MS = 60000;

    @Override
    public void onReceive(Context context, Intent intent) {
        AlarmManager alarms = context.getSystemService(AlarmManager.class);
        for (int i = 0; i < intent.getIntExtra("alarms", 0); i++) {
            PendingIntent wake = PendingIntent.getBroadcast(
                    context, i, new Intent(context, Wake.class), PendingIntent.FLAG_IMMUTABLE);
            long first = SystemClock.elapsedRealtime()
                    + (long) ((1 + Math.random()) * ALARM_PERIOD_MS / 2);
            alarms.setRepeating(AlarmManager.ELAPSED_REALTIME_WAKEUP, first, ALARM_PERIOD_MS, wake);
        }
        if (intent.getBooleanExtra("job", false)) {
            JobInfo job = new JobInfo.Builder(1, new ComponentName(context, Chore.class))
                                  .setPeriodic(JobInfo.getMinPeriodMillis())
                                  .build();
            context.getSystemService(JobScheduler.class).schedule(job);
        }
    }
}
