<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>
<hierarchy rotation="0">
 <node class="android.widget.FrameLayout" package="org.shop" bounds="[0,0][1080,2400]">
  <node class="android.widget.TextView" text="Café &amp; &quot;bar&quot;" resource-id="org.shop:id/title" bounds="[0,0][1080,100]"/>
  <node class="android.widget.EditText" text="Search" hint="Search" resource-id="org.shop:id/query" clickable="true" focused="true" bounds="[0,100][1080,260]"/>
  <node class="androidx.recyclerview.widget.RecyclerView" resource-id="org.shop:id/items" scrollable="true" bounds="[0,260][1080,1000]">
   <node class="android.view.View" clickable="true" bounds="[0,260][1080,460]">
    <node class="android.widget.ImageView" content-desc="Blue mug" bounds="[0,260][200,460]"/>
    <node class="android.widget.TextView" text="Blue mug" bounds="[200,260][800,460]"/>
    <node class="android.widget.TextView" text="9.50" resource-id="org.shop:id/a1" bounds="[800,260][1080,460]"/>
    <node class="android.widget.Button" bounds="[0,260][1080,460]"/>
   </node>
   <node class="android.view.View" content-desc="Red mug&#10;Sold out" clickable="true" enabled="false" bounds="[0,460][1080,660]"/>
   <node class="android.widget.Button" text="More" clickable="true" bounds="[0,991][1080,1000]"/>
   <node class="android.widget.TextView" text="Far below" bounds="[45,7562][331,1000]"/>
  </node>
  <node class="android.widget.Switch" text="Gift" checkable="true" checked="true" clickable="true" bounds="[0,1000][1080,1120]"/>
  <node class="android.widget.Button" text="Send" resource-id="org.shop:id/send" clickable="true" bounds="[340,1150][740,1270]"/>
  <node class="android.widget.ImageButton" resource-id="org.shop:id/42" clickable="true" bounds="[900,1150][1020,1270]"/>
  <node class="android.view.View" selected="true" bounds="[0,2200][540,2400]">
   <node class="android.widget.TextView" text="Home" bounds="[200,2280][340,2320]"/>
  </node>
 </node>
</hierarchy>
