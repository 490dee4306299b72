<?xml version="1.0" encoding="utf-8"?>
<Feature xmlns="http://www.sila-standard.org" SiLA2Version="1.0" FeatureVersion="1.0" Originator="org.example" Category="examples">
  <Identifier>Workcell</Identifier>
  <DisplayName>Workcell</DisplayName>
  <Description>An arm, a dispenser and a plate reader.</Description>
  <Command>
    <Identifier>MovePlate</Identifier>
    <DisplayName>Move Plate</DisplayName>
    <Description>Moves a plate, and scans it on the way.</Description>
    <Observable>No</Observable>
    <Parameter>
      <Identifier>Source</Identifier>
      <DisplayName>Source</DisplayName>
      <Description>The spot that the plate is on.</Description>
      <DataType><Basic>String</Basic></DataType>
    </Parameter>
    <Parameter>
      <Identifier>Target</Identifier>
      <DisplayName>Target</DisplayName>
      <Description>An empty spot.</Description>
      <DataType><Basic>String</Basic></DataType>
    </Parameter>
    <Response>
      <Identifier>Barcode</Identifier>
      <DisplayName>Barcode</DisplayName>
      <Description>The barcode of the plate.</Description>
      <DataType><Basic>String</Basic></DataType>
    </Response>
  </Command>
  <Command>
    <Identifier>Dispense</Identifier>
    <DisplayName>Dispense</DisplayName>
    <Description>Adds dye to the plate on the dispenser.</Description>
    <Observable>No</Observable>
    <Parameter>
      <Identifier>Volume</Identifier>
      <DisplayName>Volume</DisplayName>
      <Description>In microlitres.</Description>
      <DataType><Basic>Real</Basic></DataType>
    </Parameter>
  </Command>
  <Command>
    <Identifier>ReadAbsorbance</Identifier>
    <DisplayName>Read Absorbance</DisplayName>
    <Description>Reads the plate in the reader, which takes a while.</Description>
    <Observable>Yes</Observable>
    <Response>
      <Identifier>Absorbance</Identifier>
      <DisplayName>Absorbance</DisplayName>
      <Description>The mean of all wells.</Description>
      <DataType><Basic>Real</Basic></DataType>
    </Response>
  </Command>
</Feature>
