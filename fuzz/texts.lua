-- The seeds of the text formats.
local texts = {}

-- A header over 3 x 4 points. In `row`, X and Y stand for the place and V for a displacement.
local function points(header, row)
  local lines = { header }
  for i = 0, 11 do
    lines[i + 2] = row:gsub("%u", { X = i % 3 * 10, Y = i // 3 * 10, V = i // 3 / 100 })
  end
  return table.concat(lines, "\n") .. "\n"
end

local ROWS = "20.5,21,22\n23,24.25,25\n"

texts.TABLES = {
  points("x [mm],y (mm),eyy_%", "X,Y,V"),
  '\xEF\xBB\xBFTitle\r\n"a ""b""";"name";c\r\nmm;;s\r\n0,5;"x;y";#N/A\r\n1.250,5;z;-1,#IND;\r\n',
  "# t / s   T\n  1e-3   +2.50D1\n\n# note\n  2   NaN\n",
  "1\t2\t\r3\t-\t\r",
  "sep=|\na|b\n1|0.12345678901234567890123\n",
}

texts.STRAINS = {
  points("x [mm],y [mm],eyy [%]", "X,Y,V"),
  points("x y v", "X.Y Y.X V"),
  points('"exx","eyy","exy","sigma","x","y","u","v"', "0,V,0,0.01,X,Y,0,V"),
  points("X,Y,Z,U,V,W,eyy,sigma,x,y", "X,-Y,1,0,V,0,V,0.01,X,Y"),
  points("x_pic,y_pic,x,y,u,v,w,eyy", "X,Y,X,Y,0,V,0,V"),
  points('#DaVis 8.4.0 2D-vector 10 4 3 "" "mm" "" "mm" "displacement" "mm"', "X\tY\t1\tV"),
  points("# Units: length:mm\nid;x;y;z;displacement_y;epsilon_y", "1;X;Y;0;V;0.1"),
  points("x,y,u,v,ZNCC,exx,eyy,exy", "X,Y,0,V,0.95,0,V,0"),
  "0.001;0.002;NaN;\n0.003;0.004;0.005;\n0.001;;0.002;\n",
}

texts.TEMPERATURES = {
  "[Settings]\nTempUnit=\xB0C\nImageWidth=3\nImageHeight=2\nParamsRecDate=2021-10-12\n"
    .. "ParamsRecTime=13:48:49.893\n[Data]\n20,5;21;22\n23;24;25\n",
  "3;2\n20,5;21;22;\n23;24;25;\n",
  "Filename = a\nUnits = Temperature (C)\nTime = 12:01:02:03.5\nFrameNumber = 1\n\n"
    .. ROWS
    .. "\nUnits = Temperature (C)\nTime = 12:01:02:04.5\nFrameNumber = 2\n\n"
    .. ROWS,
  "Parameters:,Emissivity:,0.95\n,Refl. temp.:,20.0 °C\n\nFrame 1,1,2\n,3,4\nFrame 2,1,2\n,3,4\n",
  "Unit: K\n,10,10.5,11\n50,1,8,3\n51,4,5,9\n52,7,2,6\n",
  "T [°F]\n" .. ROWS:rep(4) .. "\n" .. ROWS:rep(4),
}

local PLATE = [[
*Node, nset=all
1, 0, 0
2, 4, 0
3, 4, 2
4, 0, 2
5, 6, 1, 0
*Element, type=CPS4R, elset=plate
1, 1, 2,
3, 4
*Element, type=CPS3
2, 2, 5, 3
*Element, type=T2D2, elset=bar
3, 1, 4
*Elset, elset=both, generate
1, 2, 1
*Nset, nset="a, b", elset=plate
** comment
*Nset, nset=ends
1, all
*Surface, name=base
1, S1
both
]]

texts.DECKS = {
  "*Heading\n" .. PLATE,
  "*Part, name=P\n" .. PLATE .. [[
*End Part
*Assembly, name=A
*Instance, name=I, part=P
1, 2, 0
0, 0, 0, 0, 0, 1, 90
*End Instance
*Instance, name=J, part=P
*End Instance
*Elset, elset=_s, internal, instance=I
1, 2
*Surface, type=NODE, name=n
A.J.all
*End Assembly
]],
  "*Node\n1,0,0\n2,2,0\n3,0,2\n4,1,0\n5,1,1\n6,0,1\n*Element,type=CPE6\n1,1,2,3,4,5,6\n"
    .. "*Surface,name=s\n1\n",
}

return texts
