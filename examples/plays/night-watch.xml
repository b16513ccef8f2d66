<TEI xmlns="http://www.tei-c.org/ns/1.0">
  <teiHeader>
    <fileDesc><titleStmt><title>Night Watch</title></titleStmt></fileDesc>
    <profileDesc><particDesc><listPerson>
      <person xml:id="frode" sex="MALE"><persName>Frode</persName></person>
      <person xml:id="gil" sex="MALE"><persName>Gil</persName></person>
      <person xml:id="hanne" sex="FEMALE"><persName>Hanne</persName></person>
      <person xml:id="ivo" sex="MALE"><persName>Ivo</persName></person>
    </listPerson></particDesc></profileDesc>
  </teiHeader>
  <text><body>
    <div type="scene" n="1">
      <stage type="entrance" who="#frode #gil">Enter Frode and Gil.</stage>
      <sp who="#frode"><p>Did the lamp on the point go out just now?</p></sp>
      <sp who="#gil"><p>It blinks. You would too, after forty years.</p></sp>
    </div>
    <div type="scene" n="2">
      <stage type="entrance" who="#gil #hanne">Enter Gil and Hanne.</stage>
      <sp who="#hanne"><p>Three blinks means that the boat is in.</p></sp>
      <sp who="#gil"><p>Then I saw two.</p></sp>
    </div>
    <div type="scene" n="3">
      <stage type="entrance" who="#hanne #ivo">Enter Hanne and Ivo.</stage>
      <sp who="#ivo"><p>Is the watch asleep?</p></sp>
      <sp who="#hanne"><p>Half of it. The other half is paid.</p></sp>
    </div>
  </body></text>
</TEI>
