<TEI xmlns="http://www.tei-c.org/ns/1.0">
  <teiHeader>
    <fileDesc><titleStmt><title>The Will</title></titleStmt></fileDesc>
    <profileDesc><particDesc><listPerson>
      <person xml:id="antonio" sex="MALE"><persName>Antonio</persName></person>
      <person xml:id="cosima" sex="FEMALE"><persName>Cosima</persName></person>
      <person xml:id="dario" sex="MALE"><persName>Dario</persName></person>
      <person xml:id="elke" sex="FEMALE"><persName>Elke</persName></person>
    </listPerson></particDesc></profileDesc>
  </teiHeader>
  <text><body>
    <div type="scene" n="1">
      <stage type="entrance" who="#dario">Enter Dario.</stage>
      <sp who="#dario"><p>One page in the stove, and the orchard is mine.</p></sp>
      <stage type="entrance" who="#cosima #elke">Enter Cosima and Elke.</stage>
      <sp who="#cosima"><p>You have lit a fire in August, cousin.</p></sp>
      <sp who="#elke"><p>Grief is a cold business.</p></sp>
      <stage type="exit" who="#cosima #elke">Exit Cosima and Elke.</stage>
      <sp who="#dario"><p>They suspect nothing, or they suspect it very politely.</p></sp>
    </div>
    <div type="scene" n="2">
      <stage type="entrance" who="#antonio #cosima #dario #elke">Enter Antonio and Cosima and Dario and Elke.</stage>
      <sp who="#antonio"><p>I have come to read the will.</p></sp>
      <sp who="#dario"><p>Alas, it cannot be found.</p></sp>
      <sp who="#antonio"><p>That is why a notary keeps the original.</p></sp>
      <sp who="#elke"><p>Do sit down, Dario.</p></sp>
      <sp who="#cosima"><p>Here, by your fire.</p></sp>
    </div>
  </body></text>
</TEI>
